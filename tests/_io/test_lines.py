import bz2
import gzip
import lzma
import warnings

import pytest
from xopen import xopen

from foldminer._io.lines import read_lines, reading_as
from foldminer.errors import FoldminerWarning, InputError, OptionError

pytestmark = pytest.mark.filterwarnings("ignore::foldminer.errors.FoldminerWarning")


def read_text(path):
    return "\n".join(read_lines(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("padding", [0, 40_000])
def test_accents_survive_wherever_they_first_appear(tmp_path, encoding, padding):
    text = ">a\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ\n" * padding + ">b protéine à 37 °C\nMKT\n"
    (path := tmp_path / "a").write_text(text, encoding, newline="\r\n")
    assert read_text(path) == text


@pytest.mark.parametrize(("text", "encoding"), [("H\t\u22122", "utf-8"), ("a,b\nü,1\n", "cp1252")])
def test_short_files_are_not_misread_and_only_a_code_page_is_noted(tmp_path, text, encoding):
    (path := tmp_path / "a").write_text(text, encoding)
    with warnings.catch_warnings(record=True, action="always") as notes:
        assert read_text(path) == text
    assert ["Windows-1252" in str(note.message) for note in notes] == [True] * (encoding != "utf-8")


@pytest.mark.parametrize(
    ("text", "encoding"), [("体重", "gbk"), ("身長", "cp932"), ("Длина", "cp1251")]
)
def test_another_encoding_is_asked_for_and_then_read(tmp_path, text, encoding):
    (path := tmp_path / "a").write_text(f"id,{text}\n1,2\n", encoding)
    with pytest.raises(InputError, match="--encoding"):
        read_text(path)
    with reading_as(encoding=encoding), warnings.catch_warnings(action="error"):
        assert read_text(path) == f"id,{text}\n1,2\n"
    with pytest.raises(OptionError, match="unknown encoding"), reading_as(encoding="no-such"):
        read_text(path)


def test_a_second_encoding_far_down_is_refused_not_replaced(tmp_path):
    (path := tmp_path / "a").write_bytes("é\n".encode() + b"a\n" * 200_000 + b"\xe9\n")
    with pytest.raises(InputError, match="--encoding"):
        read_text(path)


def zstd(data, folder):
    with xopen(folder / "packed.zst", "wb", threads=0) as file:
        file.write(data)
    return (folder / "packed.zst").read_bytes()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_compression_is_told_by_content_and_a_cut_is_noticed(tmp_path, pack):
    text = "".join(f"line {number}\n" for number in range(5000))
    packed = zstd(text.encode(), tmp_path) if pack is zstd else pack(text.encode())
    (path := tmp_path / "wrong.gz").write_bytes(packed)
    assert read_text(path) == text
    path.write_bytes(packed[:-20])
    with pytest.raises(InputError, match="damaged or cut off"):
        read_text(path)
    path.write_text(text)
    assert read_text(path) == text


def test_a_note_can_be_made_an_error(tmp_path):
    (path := tmp_path / "a").write_bytes(b"caf\xe9\n")
    with warnings.catch_warnings(action="error"), pytest.raises(FoldminerWarning):
        read_text(path)
