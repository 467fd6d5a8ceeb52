import pytest

from foldminer.errors import InputError, OptionError
from foldminer.lattice import get_model


@pytest.mark.parametrize(
    "text",
    [
        "\tH\tP\nH\t-2.3\t-1\nP\t-1\t0.5\n",
        "My matrix\n\n,h,p\nh,-2.3,\np,-1,0.5\n",
        ";H;P\r\nH;-2,3;-1\r\nP;;0,5\r\n",
        "H P\n-2.3 -1\n-1 0.5\n",
        "A matrix, of 1996\nres H P\nH -2,3 -1\nP 0,5\n",
        "H  -2.3\nP\t-1 0.5\n",
        "HP\n-2.3 -1\n-1 0.5\n",
        "a,b,energy\nH,H,-2.3\nH,P,\u22121\nP,P,.5\n",
        "HP model\nHH -2.3\nH-P -1\nPP 0.5\n",
        "# pairs\nH H -2.3\nP H -1\nP P +0.5\n",
        '"","P","H"\n"P",0.5,-1\n"H",-1,-2.3000000000000003\n',
    ],
)
def test_layouts_of_a_matrix(tmp_path, text):
    (path := tmp_path / "m.txt").write_text(text)
    model = get_model(path, hydrophobic="a")
    assert model.energies == ((-2.3, -1), (-1, 0.5))
    assert model.pattern("ALX") == "HPP"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("H P\nH -1 0\nP 1 0", "symmetric"),
        ("H P\nH -1 0\nP 0 x", "not a number"),
        ("H P N\nH -1 0 0\nP 0 0 0", "2 rows"),
        ("H P\nH -1 0.33333333333\nP 0", "digits"),
        ("H H n/a\nH P -1\nP P 0", "not a number"),
        ("-1 0\n0 0", "name each row"),
        (",H,P\nH,,-1.5\nP,-1.5,0.25", "line 2: '' for the pair HH"),
        (",H,P,N\nH,1,2,3\nP,2,4\nN,3,5,6", "line 3: row P needs"),
        ("H H\nH P -1\nP P 0", "line 1: '' for the pair HH"),
        ("H H -1,200\nH P 0", "'-1,200' for the pair HH"),
        ("M rows = HP, cols = HP\n1\n2 3\n//\n" * 2, "more than one"),
    ],
)
def test_bad_matrices(tmp_path, text, said):
    (path := tmp_path / "m.txt").write_text(text)
    with pytest.raises(InputError, match=said):
        get_model(path)


@pytest.mark.parametrize("is_triangle", [True, False])
def test_a_whole_entry_of_aaindex(tmp_path, is_triangle):
    order, model = "ARNDCQEGHILKMFPSTWYV", get_model("mj1996")
    places = [model.letters.index(letter) for letter in order]
    rows = [
        "".join(f"{model.energies[i][j]:8.2f}" for j in places[: row + 1 if is_triangle else 20])
        for row, i in enumerate(places)
    ]
    top = "H MIYS960101\nD Contact energies, 1996\nR PMID:8604144\nA Miyazawa, S.\nJ 256, 623\n"
    text = f"{top}M rows = {order}, cols = {order}\n" + "\n".join(rows) + "\n//\n"
    (path := tmp_path / "entry").write_text(text)
    assert get_model(path).energies == model.energies


def test_built_in_models():
    assert get_model("HP").pattern("MKUAXLBZJOFV") == "HPHHPHPPHPHH"
    assert get_model("hhpnx").pattern("AGRDS") == "hHPNX"
    model = get_model("MJ1996")
    assert model.energy(model.matrix[tuple(model.encode("AC"))]) == -3.57
    assert not model.matrix[model.letters.index("X")].any()


@pytest.mark.parametrize("arguments", [("nope",), ("hp", "A1"), ("hp", ""), ("mj1996", "hmm")])
def test_bad_options(arguments):
    with pytest.raises(OptionError):
        get_model(*arguments)
