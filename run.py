#!/usr/bin/env python3
"""Install foldminer into .venv beside this file, if need be, and run a command from there.

    python3 run.py foldminer fold sequences/
    python3 run.py pytest -n auto

It needs only Python, and leaves the system's packages alone. Once installed, it needs no network.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import urllib.request
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
VERSIONS = ("3.13", "3.12", "3.11")
EXTRAS = {"pytest": "test", "ruff": "lint", "mypy": "lint", "lint-imports": "lint", "dask": "dask"}
TESTED_TORCH = "torch==2.13.0"
PIP_ZIPAPP = "https://bootstrap.pypa.io/pip/pip.pyz"


def require_supported_python():
    """Start again under a Python that foldminer supports, if this is not one."""
    if "{}.{}".format(*sys.version_info) in VERSIONS:
        return
    for version in VERSIONS:
        other = shutil.which(f"python{version}")
        if other and subprocess.run([other, "-V"], capture_output=True).returncode == 0:
            become([other, *sys.argv])
    sys.exit(f"foldminer needs Python {VERSIONS[-1]} to {VERSIONS[0]}, and none is on the PATH")


def create_environment():
    """Make .venv, with pip. Debian and Ubuntu ship Python without ensurepip, or without any pip."""
    has_ensurepip = find_spec("ensurepip") is not None
    venv.create(VENV, with_pip=has_ensurepip, symlinks=os.name != "nt")
    if has_ensurepip:
        return
    if find_spec("pip"):
        pip = [sys.executable, "-m", "pip", "--python", PYTHON]
    else:
        pip = [PYTHON, urllib.request.urlretrieve(PIP_ZIPAPP, VENV / "pip.pyz")[0]]
    subprocess.run([*pip, "install", "--quiet", "pip"], check=True, stdout=sys.stderr)


def install(extra):
    """Install the package and an extra, unless that was done for this pyproject.toml."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    receipts = [VENV / f"installed-{name}" for name in ("foldminer", extra) if name]
    if all(receipt.is_file() and receipt.read_text() == wanted for receipt in receipts):
        return
    sys.stderr.write(f"Installing into {VENV}, which takes a minute or two\n")
    if not shutil.which("pip", path=PROGRAMS):
        create_environment()
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    target = f".[{extra}]" if extra else "."
    pins = [TESTED_TORCH] if extra == "predict" else []
    subprocess.run([*pip, "--editable", target, *pins], check=True, cwd=ROOT, stdout=sys.stderr)
    for receipt in receipts:
        receipt.write_text(wanted)


def become(command):
    if os.name == "nt":  # there, exec returns to the prompt at once
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main():
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    require_supported_python()
    name, *arguments = sys.argv[1:]
    try:
        needs_language_model = name == "foldminer" and any(
            word == "predict" or word.startswith("--language-model") for word in arguments
        )
        install("predict" if needs_language_model else EXTRAS.get(name))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"The install failed: {error}\nIt needs the network. To start afresh, delete {VENV}"
        )
    program = shutil.which(name, path=PROGRAMS)
    if program is None:
        sys.exit(f"There is no {name} in {PROGRAMS}; try: python3 run.py foldminer {name}")
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    become([program, *arguments])


if __name__ == "__main__":
    main()
