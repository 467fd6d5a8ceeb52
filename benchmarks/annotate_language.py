"""The HMM's accuracy with a language model, on a table with `sequence`, `ss3` and perhaps `burial`.

    python benchmarks/annotate_language.py TABLE [LANGUAGE_MODEL]

A residue whose `ss3` is - was not observed, and is not judged.
"""

import sys

import numpy as np
import pandas as pd
from family_data import print_calibration

import foldminer
from foldminer.hmm import load_residue_model
from foldminer.hmm.features import residue_features
from foldminer.language import load_language_model

PROFILE_WEIGHT = 0.25


def report(title, table, results):
    structure = np.concatenate([one.structure_probabilities for one in results]).max(axis=1)
    buried = np.concatenate([one.buried_probability for one in results])
    tracks = {"ss3": ("structure", structure), "burial": ("burial", np.maximum(buried, 1 - buried))}
    for column in table.columns.intersection(tracks):
        field, stated = tracks[column]
        truth = np.array(list("".join(table[column])))
        right = (np.array(list("".join(getattr(one, field) for one in results))) == truth)[
            truth != "-"
        ]
        print(f"{title}, {field}: {right.mean():.2%}")
        print_calibration(stated[truth != "-"], right, [0, 0.6, 0.75, 0.9, 1])


def main(path, language_model="650M"):
    table, hmm = pd.read_csv(path, sep="\t"), load_residue_model()
    language = load_language_model(language_model)
    records = [foldminer.Record("", sequence) for sequence in table["sequence"]]
    emissions = [language.log_emissions(one.sequence) for one in records]
    report("language model", table, list(map(hmm.decode, records, emissions)))

    with_profiles = []
    for record, own, found in zip(records, emissions, foldminer.classify(records), strict=True):
        with_family, without = (
            hmm.network.log_emissions(residue_features(record.sequence, one))
            for one in (found, None)
        )
        with_profiles.append(hmm.decode(record, own + PROFILE_WEIGHT * (with_family - without)))
    report("with what the families' profiles add", table, with_profiles)


if __name__ == "__main__":
    main(*sys.argv[1:])
