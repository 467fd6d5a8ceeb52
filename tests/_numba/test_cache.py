import os
import subprocess
import sys

CALLEE = "from foldminer._numba.jit import step\n\n@step\ndef inner():\n    return {}\n"
CALLER = """from foldminer.callee import inner
from foldminer._numba.jit import kernel

@kernel
def outer():
    return inner()
"""
SCRIPT = """import sys, foldminer
foldminer.__path__.append(sys.argv[1])
from foldminer.caller import outer
print(outer(), sum(outer.stats.cache_hits.values()))
"""


def test_a_cached_kernel_notices_a_change_to_a_callee_in_another_file(tmp_path):
    def run():
        command = [sys.executable, "-B", "-c", SCRIPT, tmp_path]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, env=environment, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert [run(), run()] == [["1", "0"], ["1", "1"]]
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    assert run() == ["2", "0"]
