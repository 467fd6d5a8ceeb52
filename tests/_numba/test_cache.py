"""The compile cache must never give stale code, and never stop a run."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numba
import numpy as np
import pytest
from numba.core import caching, config

from foldminer._numba import jit

SOURCES = {
    "first": "import numpy as np\nBASE = 1\nOTHER = 2\nSHARES = np.array([0.0, 10.0])\nWHOLE = 0\n",
    "second": """from typing import NamedTuple
from foldminer._numba.jit import step
from foldminer.first import BASE

DERIVED = 100 * BASE

class Pair(NamedTuple):
    left: int
    right: int

@step
def inner(extra=0):
    return 1000 + extra
""",
    "third": """from foldminer import first
from foldminer._numba.jit import kernel
from foldminer.first import SHARES
from foldminer.second import DERIVED, inner

@kernel
def outer(pair):
    return inner() + DERIVED + int(SHARES[1]) + first.WHOLE + pair.left
""",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the sources afresh with one edit. Gives the kernel's result, and its cache hits."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))

    def run(old="", new=""):
        for name, source in SOURCES.items():
            path, module = tmp_path / f"{name}.py", ModuleType(f"foldminer.{name}")
            path.write_text(source.replace(old, new))
            monkeypatch.setitem(sys.modules, module.__name__, module)
            exec(compile(path.read_text(), path, "exec"), vars(module))
        result = module.outer(sys.modules["foldminer.second"].Pair(1, 2))
        return result, sum(module.outer.stats.cache_hits.values())

    return run


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return 1000", "return 2000", 2111),
        ("extra=0", "extra=5", 1116),
        ("BASE = 1", "BASE = 3", 1311),
        ("10.0", "20.0", 1121),
        ("WHOLE = 0", "WHOLE = 7", 1118),
        ("left: int\n    right", "right: int\n    left", 1112),
    ],
)
def test_a_change_in_another_file_is_noticed(run, old, new, expected):
    assert [run(), run(old, new), run(old, new)] == [(1111, 0), (expected, 0), (expected, 1)]


@pytest.mark.parametrize("edit", [("OTHER = 2", "OTHER = 3"), ("@", "# A remark.\n@")])
def test_an_unrelated_change_compiles_nothing(run, edit):
    assert [run(), run(*edit)] == [(1111, 0), (1111, 1)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(32) + data[32:],
        lambda data: data[:2000] + bytes([data[2000] ^ 1]) + data[2001:],
    ],
)
def test_a_damaged_entry_is_a_miss_and_is_mended(run, tmp_path, damage):
    run()
    [entry] = tmp_path.rglob("*.kernel")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(), run()] == [(1111, 0), (1111, 1)]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failed_write_costs_only_the_next_compile(run, monkeypatch, code):
    write = Path.write_bytes

    def fail(path, data):
        write(path, data[:100])
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fail)
        assert run() == (1111, 0)
    assert [run(), run()] == [(1111, 0), (1111, 1)]


def test_kernels_run_where_no_folder_is_writable(run, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(caching.os, "makedirs", refuse)
    assert [run(), run()] == [(1111, 0), (1111, 0)]


def test_code_with_bounds_checks_is_kept_apart(run, monkeypatch):
    run()
    with monkeypatch.context() as patch:
        patch.setattr(config, "BOUNDSCHECK", not config.BOUNDSCHECK)
        assert [run(), run()] == [(1111, 0), (1111, 1)]
    assert run() == (1111, 1)


DESCRIBE_ALL = """import hashlib, importlib, pathlib, foldminer
from foldminer._numba.cache import KernelCache, describe
root = pathlib.Path(foldminer.__file__).parent
for path in sorted(root.rglob("*.py")):
    if "\\n@kernel" in path.read_text():
        name = ".".join(path.relative_to(root.parent).with_suffix("").parts)
        for value in vars(importlib.import_module(name)).values():
            if isinstance(getattr(value, "_cache", None), KernelCache):
                print(value.__name__, list(describe(value, (), set())))
"""


def test_every_kernel_is_described_alike_in_every_process():
    first, second = (
        subprocess.check_output([sys.executable, "-c", DESCRIBE_ALL], text=True).splitlines()
        for _ in range(2)
    )
    assert len(first) > 20
    assert [one.split()[0] for one, other in zip(first, second, strict=True) if one != other] == []


def test_numba_still_has_the_two_private_names():
    assert isinstance(numba.njit(lambda: 0)._cache, caching.NullCache)
    allocate = jit.step(lambda: np.zeros(1))  # `_nrt=False` forbids it
    with pytest.raises(Exception, match="NRT"):
        numba.njit(lambda: allocate())()


def test_bounds_checks_reach_into_steps(monkeypatch):
    monkeypatch.setattr(config, "BOUNDSCHECK", True)
    third = jit.step(lambda values: values[2])
    with pytest.raises(IndexError):
        numba.njit(lambda values: third(values))(np.zeros(3)[:2])
