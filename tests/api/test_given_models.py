"""`model=` as a dict or an array."""

import pickle
from collections import defaultdict
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from Bio.Align import substitution_matrices

import foldminer
from foldminer import InputError
from foldminer.lattice import get_model
from foldminer.options import FoldOptions

MATRIX = [[-2.3, -1], [-1, 0.5]]
PAIRS = {"HH": -2.3, "HP": -1, "PP": 0.5}


@pytest.mark.parametrize(
    "given",
    [
        PAIRS,
        {("H", "H"): -2.3, ("P", "H"): -1, ("P", "P"): np.float32(0.5)},
        {"H": {"H": -2.3, "P": -1}, "P": {"P": 0.5}},
        {"hh": -2.3, "h-p": -1, "pp": 0.1 + 0.7 - 0.3},
        MATRIX,
        np.array(MATRIX),
        pd.DataFrame([[0.5, -1], [-1, -2.3]], list("PH"), list("PH")),
    ],
)
def test_every_form_gives_the_same_model(given):
    model = get_model(given, hydrophobic="A")
    assert (model.name, model.energies) == ("custom", ((-2.3, -1), (-1, 0.5)))
    assert model.pattern("ALX") == "HPP"


def test_twenty_letters_are_in_alphabetical_order_unless_the_array_names_them():
    built_in = get_model("mj1996")
    assert get_model(np.array(built_in.energies)[:20, :20]).energies == built_in.energies
    blosum = get_model(substitution_matrices.load("BLOSUM62").select("ARNDCQEGHILKMFPSTWYV"))
    assert blosum.matrix[tuple(blosum.encode("CC"))] == 9


def test_letters():
    assert get_model({"HH": -1}).energies == get_model("hp").energies
    assert get_model({("Ala", "Gly"): -1}).letters == "AG"
    assert get_model({"hH": -4, "hh": 2}).energies == ((0, -4), (-4, 2))


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "no energies"),
        ({"HP": -1, "PH": -2}, "symmetric"),
        ([[-1, 1], [0, 0]], "symmetric"),
        *(({"HH": value}, "not a number") for value in (None, True, "x", np.nan, np.inf, [1])),
        *(({key: -1}, "no pair") for key in ("H", "HPN", "H1", 7, ("H", "P", "P"), ("HP", "?"))),
        ({"HH": -1, "HP": 1 / 3}, "digits"),
        *((array, "2 by 2") for array in (np.eye(4), [1, 2, 3, 4], [[1, 2], [3]], [])),
    ],
)
def test_what_a_file_may_not_hold_is_refused(given, said):
    with pytest.raises(InputError, match=f"^the model: .*{said}"):
        get_model(given)


@pytest.mark.parametrize("given", [PAIRS, np.array(MATRIX)])
def test_every_function_treats_it_as_it_does_the_file(given, tmp_path):
    (file := tmp_path / "custom").write_text("HH -2.3\nHP -1\nPP 0.5\n")
    (fasta := tmp_path / "in.fa").write_text(">a\nHPHPPHHP\n")

    def results(model):
        fold = foldminer.fold("HPHPPHHP", model=model)
        return (
            fold,
            foldminer.fold_many(foldminer.read_fasta(fasta, model=model), model=model, threads=2),
            foldminer.score(fold, model=model).energy,
            foldminer.landscape("HPHPPHHP", model=model, target=fold).as_dict(),
            foldminer.designing_sequences(5, model=model),
        )

    assert results(given) == results(file)


def test_the_options_keep_the_model_and_not_the_dict():
    for given in (MappingProxyType(PAIRS), defaultdict(lambda: 0, PAIRS)):
        options = FoldOptions(model=given)
        assert pickle.loads(pickle.dumps(options)) == options == FoldOptions(model=MATRIX)
