"""How long each command takes to stop after Ctrl-C, at several moments of a long job."""

import argparse
import random
import signal
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from processes import AMINO_ACIDS, start, write_random

JOBS = (
    *("fold proteins.fa -o out", "fold -s (HPPHHPH)20 --exact --lattice cubic"),
    *("classify proteins.fa -j 1", "classify q.fa -j 1", "annotate proteins.fa -j 1"),
    *("landscape -s (HPPH)7 --method exact", "landscape --design 22", "score folds.tsv", "bench"),
    *("train families family.fa -o new.npz", "train residues chains.tsv -o new.npz"),
    *(f"reduce wide.csv -m {one}" for one in ("pca", "ppa", "ppa-ga", "mmdr", "fast", "recurrent")),
    *(f"reduce tall.csv -m {one}" for one in ("relieff", "entropy")),
    *(f"learn wide.csv -m {one}" for one in ("blend", "tan", "tree", "linear --target f0")),
    *(f"learn tall.csv -m {one}" for one in ("blend", "kmeans", "hierarchical")),
    "reduce book.xlsx",
)


def write_inputs(folder: Path) -> None:
    rng, draw = np.random.default_rng(0), random.Random(0)
    write_random(folder / "proteins.fa", [300] * 50_000)
    (folder / "q.fa").write_text(f">q\n{'Q' * 50_000}\n" * 40)
    ancestor = draw.choices(AMINO_ACIDS, k=1000)
    members = (
        "".join(draw.choice(AMINO_ACIDS) if draw.random() < 0.4 else one for one in ancestor)
        for _ in range(2000)
    )
    (folder / "family.fa").write_text("".join(f">m\n{member}\n" for member in members))
    chain = "\t".join("".join(draw.choices(one, k=300)) for one in (AMINO_ACIDS, "HEC", "BE"))
    (folder / "chains.tsv").write_text("sequence\tss3\tburial\n" + f"{chain}\n" * 2000)
    (folder / "folds.tsv").write_text("sequence\tmoves\n" + "HPPH\tRUL\n" * 300_000)
    shapes = {"wide.csv": (3000, 4000), "tall.csv": (20_000, 200), "book.xlsx": (10_000, 200)}
    for name, shape in shapes.items():
        table = pd.DataFrame(rng.normal(size=shape).round(3)).add_prefix("f")
        table["class"] = rng.choice(["a", "b"], len(table))
        (table.to_csv if name.endswith("csv") else table.to_excel)(folder / name, index=False)


def wait_after(seconds: float, job: str, folder: Path) -> float | None:
    """None if the job had finished by then."""
    with start(*job.split(), cwd=folder, stderr=subprocess.DEVNULL) as process:
        time.sleep(seconds)
        process.send_signal(signal.SIGINT)
        began = time.perf_counter()
        status = process.wait()
    (folder / "new.npz").unlink(missing_ok=True)
    assert status in (0, 130, -signal.SIGINT), (job, status)  # a shell shows both as 130
    return time.perf_counter() - began if status else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--at", type=float, nargs="+", default=[1.5, 3, 5], help="seconds")
    parser.add_argument("--only", default="", help="jobs that hold this text")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        write_inputs(Path(scratch))
        for job in (job for job in JOBS if arguments.only in job):
            waits = [wait_after(seconds, job, Path(scratch)) for seconds in arguments.at]
            print(f"{job:45}", *("done" if one is None else f"{one:.2f}" for one in waits))


if __name__ == "__main__":
    main()
