import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from foldminer._io.lines import read_lines, reading_as
from foldminer._io.table import read_table
from foldminer.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::foldminer.errors.FoldminerWarning")


def cells(text, **how):
    table = read_table(text.split("\n"), "t", **how)
    return [table.header, *(cells for _, cells in table.records())]


@pytest.mark.parametrize("separator", "\t,;| ")
@pytest.mark.parametrize(
    "title", ["", "Export\n\n", "Export^^\n", "Export^2024\n", "# by me, today\n", "Group^^\n^^\n"]
)
def test_separators_titles_and_empty_rows(separator, title):
    if separator == " " and title == "Export^2024\n":
        title = "Export\n"
    text = f"{title}id^x^y\na^1^2\n^^\nb^3^4\n".replace("^", separator)
    table = read_table(text.split("\n"), "t")
    assert table.header == ["id", "x", "y"]
    assert list(table.records())[1] == (text.count("\n"), ["b", "3", "4"])


@given(
    st.lists(st.lists(st.text('ab ,;\t"', min_size=1), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_csv_writes_is_read_back(rows, separator):
    rows = [["id", "x", "y"], *([f"r{cell}".strip() for cell in row] for row in rows)]
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    assert cells(text.getvalue()) == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('id,note\na,"one\ntwo, three"\n', [["id", "note"], ["a", "one\ntwo, three"]]),
        ('"x" "y"\n"1" 5 6\n"2" 7 8', [["", "x", "y"], ["1", "5", "6"], ["2", "7", "8"]]),
        ("x\ty\ng1\t5\t6\n", [["", "x", "y"], ["g1", "5", "6"]]),
        ("x y\n1,5 2,5\n", [["x", "y"], ["1,5", "2,5"]]),
        ("x,y,\n1,2,\n3,4", [["x", "y"], ["1", "2"], ["3", "4"]]),
        ("x,y\n1,2\nx,y\n3,4", [["x", "y"], ["1", "2"], ["3", "4"]]),
        ("id,y\n#1,2\n# a remark\n", [["id", "y"], ["#1", "2"]]),
        ("land,2019,2020,2021\na,1,2,3", [["land", "2019", "2020", "2021"], ["a", "1", "2", "3"]]),
    ],
)
def test_layouts(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "empty"),
        ("a,b\n1,2\n1,2\n1,2,3\n", "line 4: 3 cell"),
        ("a,b,c\n1,2,3\n1,3\n1,2,3\n", "line 3: 2 cell"),
        ("id,x,y\ns1,1,2,a\ns2,3,4,b\n", "line 2: 4 cell"),
        ('a,b\n1,"2\n3,4\n', 'line 2: a " opens'),
        ('a,b\n1,"\n3,"\n', 'line 2: a " opens'),
        ("5.1,3.5,a\n4.9,3,b\n", "header is missing.*--header 0"),
    ],
)
def test_what_could_shift_or_lose_cells_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        cells(text)


def test_the_header_can_be_given():
    assert cells("5,3\n4,3", header_line=0) == [["1", "2"], ["5", "3"], ["4", "3"]]
    assert cells("a,b\n5,3\n4,3", header_line=2) == [["5", "3"], ["4", "3"]]


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_gives_its_only_table_with_the_rows_numbers(tmp_path):
    rows = [[], [None, "id", "x;y"], [None, "007", 0.1], [None, 8, "#DIV/0!"], [None, 'a"b', None]]
    path = workbook(tmp_path / "a.xlsx", notes=[["Made in May"]], data=rows)
    table = read_table(read_lines(path), "t")
    assert table.header == ["id", "x;y"]
    assert list(table.records()) == [(3, ["007", "0.1"]), (4, ["8", "#DIV/0!"]), (5, ['a"b', ""])]


def test_among_several_tables_the_user_chooses(tmp_path):
    path = workbook(tmp_path / "a.xlsx", one=[["a", "b"], [1, 2]], two=[["c", "d"], [3, 4]])
    with pytest.raises(InputError, match="--sheet among one, two"):
        list(read_lines(path))
    with reading_as(sheet="Two"):
        assert read_table(read_lines(path), "t").header == ["c", "d"]
    path.write_bytes(b"PK\3\4\0\0\0")
    with pytest.raises(InputError, match="no workbook"):
        list(read_lines(path))
