"""With NUMBA_DISABLE_JIT=1 the kernels run as plain Python, and give the compiled results."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests._numba.small_runs import JOBS


def test_plain_python_gives_the_compiled_results():
    output = subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-m", "tests._numba.small_runs"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert json.loads(output) == json.loads(json.dumps({name: job() for name, job in JOBS.items()}))
