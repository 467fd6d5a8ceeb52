from foldminer._io.columns import Column, TextTable, aligned


def test_text_goes_left_and_numbers_right():
    table = TextTable([Column("id", 4, "s"), Column("share", 6, ".1%")])
    assert table.heading() == "id     share"
    assert table.row(["a", 0.5]) == "a      50.0%"
    assert table.row(["longer", None]) == "longer       -"


def test_text_is_neither_markup_nor_a_command_to_the_terminal():
    assert aligned([["[bold]:smile:"], ["\x1b[2J"]]) == ["[bold]:smile:", r"      \x1b[2J"]


def test_wide_letters_keep_the_columns_straight():
    rows = [["id", "n"], ["蛋白", "10"]]
    assert aligned(rows, text_columns=1) == ["id     n", "蛋白  10"]
