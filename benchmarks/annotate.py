"""The HMM's accuracy on labelled chains, with and without profiles, and its speed on one thread."""

import argparse
from pathlib import Path

import numpy as np
from family_data import print_calibration, timed

import foldminer
from foldminer.hmm.chains import LabelledChain, read_chains
from foldminer.results.protein import Annotation


def agreement(chains: list[LabelledChain], results: list[Annotation], track: str) -> np.ndarray:
    truth, told = ("".join(getattr(one, track) for one in each) for each in (chains, results))
    return np.array(list(truth)) == np.array(list(told))


def report(title: str, chains: list[LabelledChain], profiles: bool) -> list[Annotation]:
    sequences = [chain.record.sequence for chain in chains]
    results, seconds = timed(lambda: foldminer.annotate(sequences, profiles=profiles))
    burial, q3 = (agreement(chains, results, track) for track in ("burial", "structure"))
    print(
        f"{title} ({len(chains)} chains), {'with profiles' if profiles else 'sequence alone'}: "
        f"burial {burial.mean():.2%}, Q3 {q3.mean():.2%}, {len(q3) / seconds:,.0f} residues/s"
    )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chains", type=Path, help="a table of labelled chains, such as CB513")
    chains = read_chains(parser.parse_args().chains)
    foldminer.annotate(chains[0].record)
    found = foldminer.classify(chain.record for chain in chains)
    with_family = [chain for chain, one in zip(chains, found, strict=True) if one.family]
    report("all", chains, profiles=False)
    results = report("all", chains, profiles=True)
    report("with a family", with_family, profiles=False)
    report("with a family", with_family, profiles=True)

    buried = np.concatenate([one.buried_probability for one in results])
    structure = np.concatenate([one.structure_probabilities for one in results])
    stated = {"burial": np.maximum(buried, 1 - buried), "structure": structure.max(axis=1)}
    for track, sureness in stated.items():
        print(f"probabilities of {track}:")
        print_calibration(sureness, agreement(chains, results, track), [0, 0.6, 0.75, 0.9, 1])


if __name__ == "__main__":
    main()
