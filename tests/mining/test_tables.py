import gzip
import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from foldminer.errors import FoldminerWarning, InputError, OptionError
from foldminer.mining import Cleaner, Layout, load_table
from foldminer.mining.tables import cells

pytestmark = pytest.mark.filterwarnings("ignore::foldminer.errors.FoldminerWarning")

CLEAN = "id,a,b,class\n007,1.5,1200,x\nq,-2,,y\nr,0.25,3,x\n"


@pytest.fixture
def load(tmp_path):
    def read(content, labels=None, **layout):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if labels:
            layout["labels"] = tmp_path / "labels.csv"
            layout["labels"].write_text(labels)
        return load_table(path, Layout(**layout))

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("class\n", "class\ncode,cm,kg,group\n"),
        CLEAN.replace("class\n", "class\n,cm,[kg],\n") + "Total,-0.25,1203,\n",
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        "My results\n\n" + CLEAN.replace("\nq", "\n,,,\nq"),
        "ID;a;b;Class\n007;1,5;1.200;x\nq;\u22122;NA;y\nr;0,25;3;x\n",
        'id,a,b,class\n007,1.5,"1,200",x\nq,-2,#N/A,y\nr,25%,3,x\n',
        ",a,b,class\n007,1.5,1.2e3,x\nq,-2,?,y\nr,.25,3,x\n",
    ],
)
def test_tables_as_people_save_them(load, content):
    data = load(content)
    assert data.features.index.tolist() == ["007", "q", "r"]
    assert data.target.tolist() == ["x", "y", "x"]
    assert np.array_equal(data.features, [[1.5, 1200], [-2, np.nan], [0.25, 3]], equal_nan=True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a;b\n1,234;1\n2,500;2\n", "line 2, column a: '1,234'.*--decimal"),
        ("a;b\n1,5;1\n2.5;2\n", "line 3, column a: '2.5'.*decimal mark"),
        ("a,b\n1,1\n2,2\n3,oops\n", "line 4, column b: 'oops' is not a number"),
        ("a,b\n1,1\n2,inf\n", "line 3, column b: 'inf' is infinite"),
        ("a,b\n", "no rows"),
        ("id,class\nq,x\n", "no column is left"),
    ],
)
def test_bad_tables_name_the_place(load, content, words):
    with pytest.raises(InputError, match=words):
        load(content)


ROWS = "".join(f"{row}.5,{'ab'[row // 6]}\n" for row in (3, 1, 4, 0, 5, 2, 9, 6, 11, 8, 7, 10))


def with_first(heading, cells):
    lines = zip(cells, ROWS.splitlines(), strict=True)
    return f"{heading},x,class\n" + "".join(f"{cell},{line}\n" for cell, line in lines)


@pytest.mark.parametrize(
    ("heading", "form"), [("Patient", "{}"), ("No.", "{}"), ("mouseID", "1{}7"), ("tube", "{:03}")]
)
def test_serial_numbers_are_ids(load, heading, form):
    names = [form.format(row) for row in range(1, 13)]
    features = load(with_first(heading, names)).features
    assert (features.index.tolist(), features.columns.tolist()) == (names, ["x"])


def test_a_count_that_would_give_the_class_away_is_asked_about(load):
    content = with_first("dose", range(1, 13))
    with pytest.raises(InputError, match=r"dose may be a serial number.*--id"):
        load(content)
    shuffled = "\n".join(content.splitlines()[:1] + sorted(content.splitlines()[1:]))
    with pytest.raises(InputError, match="serial number"):
        load(shuffled)
    assert load(content.replace("class", "kind"), features=["*"]).target.name == "kind"
    assert load(content, features=["*"]).features.shape == (12, 2)
    assert load(content, id="dose").features.shape == (12, 1)


def test_the_index_that_pandas_writes_is_no_feature(load):
    assert load(",id,a\n0,p,5\n1,q,3\n").features.to_dict() == {"a": {"p": 5, "q": 3}}


@pytest.mark.parametrize("last", ["Total,6,", "Mean:,2,", "SUM,6,\nAverage,2.0,"])
def test_summaries_go_if_they_are_true(load, last):
    assert len(load(f"no,a,class\n1,1,x\n2,2,y\n3,3,x\n{last}\n").features) == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,a,b\np,1,1\nq,2,4\nTotal,3,9\n", "line 4.*delete it, or rename it"),
        ("id,a,class\np,1,x\nq,2,y\nTotal,30,\n", "line 4.*delete it, or rename it"),
        ("id,a,class\np,n.d.,x\nq,2,y\nr,3,y\n", "line 2.*--missing"),
        ("id,a\np,1.5 kg\nq,2.5 kg\n", "line 2.*not a number"),
        ("id\ta\np\t644\nq\t2.520\n", "line 3.*--decimal"),
        ("a,class\n" + "1,null\n2,het\n3,wt\n" * 4, "line 2.*--missing"),
    ],
)
def test_doubt_stops_the_reading(load, content, words):
    with pytest.raises(InputError, match=words):
        load(content)


def test_ordinary_cells_need_no_option(load):
    assert load("a\tb\n1.234\t1\n2.500\t2\n").features["a"].tolist() == [1.234, 2.5]
    assert load("a,b\n1.234,1\n2,2\n").features["a"].tolist() == [1.234, 2]
    classes = load("a,class\n" + "1,yes\n2,no\n" * 5 + "3,NA\n").target
    assert classes.isna().tolist() == [False] * 10 + [True]
    assert load("a,class\n1,1.1\n2,1.10\n").target.tolist() == ["1.1", "1.10"]
    assert load("a,b\n1,TRUE\n2,FALSE\n").features["b"].tolist() == ["TRUE", "FALSE"]


def test_what_is_missing_can_be_given(load):
    features = load("a,b\n-999,n.d.\n2,3\n", missing=["-999", "n.d."]).features
    assert features.isna().to_numpy().tolist() == [[True, True], [False, False]]


def test_a_word_far_down_a_long_table_is_found(load, monkeypatch):
    monkeypatch.setattr(cells, "_CELLS_AT_ONCE", 10)
    content = "a,b\n" + "".join(f"{row},{row}.5\n" for row in range(40))
    assert load(content + '40,"1,200.5"\n').features["b"].sum() == 800 + 1200.5
    with pytest.raises(InputError, match="line 42, column b"):
        load(content + "40,oops\n")


def test_a_workbook_gives_the_same_table(load, iris):
    iris.to_excel(book := io.BytesIO(), index=False)
    data, expected = load(book.getvalue()), load(iris.to_csv(index=False))
    assert data.features.equals(expected.features)
    assert data.target.equals(expected.target)


def test_the_decimal_mark_can_be_given(load):
    content = "a;b\n1,234;1\n2,500;2\n"
    assert load(content, decimal=",").features["a"].tolist() == [1.234, 2.5]
    assert load(content, decimal=".").features["a"].tolist() == [1234, 2500]


def test_no_column_goes_silently(load):
    rows = "".join(f"{row},,note {row},{'uv'[row % 2]},{row}\n" for row in range(30))
    with pytest.warns(FoldminerWarning) as notes:
        data = load("a,blank,remark,kind,a\n" + rows)
    said = " ".join(str(note.message) for note in notes)
    assert list(data.features.columns) == ["a#1", "kind", "a#5"]
    assert all(word in said for word in ("blank", "remark", "kind", "repeat"))


def test_columns_are_chosen_by_name_or_pattern(load):
    content = "x_1,x_2,Y[1],z\n1,2,3,4\n5,6,7,8\n"
    data = load(content, features=["x_*", "y[1]"], ignore=["x_2"], categorical=["X_1"])
    assert data.features.dtypes.astype(str).to_dict() == {"x_1": "category", "Y[1]": "float64"}
    with pytest.raises(InputError, match="no column 'w'"):
        load(content, ignore=["w"])


def test_labels_are_joined_by_id_not_by_order(load):
    data = load("id,a\n'=1+1,1\nq,2\nr,3\n", "name,kind\nq,y\nother,z\n=1+1,x\n")
    assert data.target.fillna("none").to_dict() == {"=1+1": "x", "q": "y", "r": "none"}


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ("id,class\nq,x\nq,y\n", "more than one label: q"),
        ("id,class\nother,x\n", "none of its ids"),
        ("q,x\nr,y\n", "header"),
    ],
)
def test_bad_labels(load, labels, words):
    with pytest.raises(InputError, match=words):
        load(CLEAN, labels)


@pytest.fixture
def database(tmp_path, iris):
    pytest.importorskip("sqlalchemy")
    with closing(sqlite3.connect(tmp_path / "iris.db")) as connection:
        iris.mask(iris == 5.1).to_sql("iris", connection, index=False)
    return f"sqlite:///{tmp_path / 'iris.db'}"


def test_a_query_gives_the_same_table(database, iris):
    data = load_table(database, query="SELECT * FROM iris WHERE species LIKE '%:x' OR 1")
    assert np.array_equal(data.features, iris.mask(iris == 5.1).iloc[:, :4], equal_nan=True)
    assert data.target.tolist() == iris["species"].tolist()


def test_a_query_changes_and_creates_nothing(database, tmp_path):
    with pytest.raises(InputError, match="readonly"):
        load_table(database, query="DROP TABLE iris")
    with pytest.raises(InputError, match="no such database"):
        load_table(database + "2", query="SELECT 1")
    with pytest.raises(OptionError, match="--query"):
        load_table(database)
    assert [path.name for path in tmp_path.iterdir()] == ["iris.db"]


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("none", [-100, 0, 100]),
        ("minmax", [0, 0.5, 1]),
        ("zscore", [-(1.5**0.5), 0, 1.5**0.5]),
        ("decimal", [-0.1, 0, 0.1]),
    ],
)
def test_scaling_and_imputation(scale, expected):
    frame = pd.DataFrame({"a": [-100, None, 100], "kind": pd.Categorical(["u", None, "v"])})
    cleaned = Cleaner(scale).fit_transform(frame)
    assert np.allclose(cleaned["a"], expected)
    assert cleaned["kind"].equals(frame["kind"])


def test_an_empty_class_column_matters_only_where_classes_are_needed(load):
    table = "id,a,b,class\np,1,2,\nq,3,5,\nr,4,1,\n"
    assert load(table).target is None
    with pytest.raises(InputError, match="class, is empty"):
        load(table, needs_target=True)
