"""`load_table` beside `pandas.read_csv`, and naive Bayes on a table of words."""

import argparse
import gzip
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from foldminer.mining import load_table


def race(name: str, path: Path) -> None:
    """The least CPU time of seven turns each."""
    best = {pd.read_csv: np.inf, load_table: np.inf}
    for reader in list(best) * 7:
        began = time.process_time()
        reader(path)
        best[reader] = min(best[reader], time.process_time() - began)
    theirs, ours = best.values()
    print(f"{name:32} {ours * 1000:6.1f} ms, pandas {theirs * 1000:6.1f} ms: {ours / theirs:.2f}")


def made_up(folder: Path, rng: np.random.Generator) -> None:
    for rows, columns in ((100, 10_000), (1000, 1000), (100_000, 10)):
        frame = pd.DataFrame(rng.normal(size=(rows, columns)).round(4)).add_prefix("f")
        frame = frame.mask(rng.random(frame.shape) < 0.01).add_prefix("r", axis=0)
        frame.assign(label=rng.choice(["yes", "no"], rows)).to_csv(folder / "t.csv")
        race(f"{rows:,} by {columns:,}, 1% missing", folder / "t.csv")


def words(folder: Path, rng: np.random.Generator) -> None:
    frame = pd.DataFrame(rng.choice(["AA", "Ab", "bb"], (40, 2000))).add_prefix("site")
    frame.assign(label=rng.choice(["yes", "no"], 40)).to_csv(folder / "t.csv", index=False)
    command = [sys.executable, "-m", "foldminer", "learn", folder / "t.csv", "--model", "bayes"]
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    print(f"learn --model bayes on 40 rows of 2,000 words: {time.perf_counter() - began:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of NAME.csv.gz")
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path in sorted(parser.parse_args().tables.glob("*.csv.gz")):
            race(path.name, path)
            (folder / "t.csv").write_bytes(gzip.decompress(path.read_bytes()))
            race(path.stem, folder / "t.csv")
        made_up(folder, np.random.default_rng(0))
        words(folder, np.random.default_rng(0))


if __name__ == "__main__":
    main()
