import csv
import io
import zipfile

import pandas as pd
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Codebook
from assay.errors import InputError
from assay.tables.codings import read_codings
from assay.tables.escaping import MARK, csv_bytes
from assay.tables.opening import open_table
from assay.tables.writing import export_format, stream_table, write_table

FORMATS = ["csv", "xlsx", "jsonl", "sav", "parquet"]
AWKWARD = [
    "007",
    "NA",
    "0",
    "=1+1",
    "-1",
    "'=x",
    MARK + "=x",
    MARK,
    'a "b", c;\r\nd',
    " é😀",
    "_x000D_",
    "1E5",
]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
CODEBOOK = Codebook.model_validate(
    {
        "variables": [
            {"name": "tone of text", "categories": [{"code": "-"}, {"code": "+"}, {"code": "NA"}]},
            {"name": "all", "categories": [{"code": "1", "label": "2"}, {"code": "2", "label": "3"}]},
            {"name": "size", "type": "interval"},
            {"name": "topics", "type": "multilabel", "categories": [{"code": "a,b"}, {"code": "c"}]},
        ]
    }
)


def saved(folder, chunks, kind, variables=()):
    path = folder / f"out.{kind}"
    path.write_bytes(b"".join(stream_table(chunks, kind, variables)))
    return path


@pytest.mark.parametrize("kind", FORMATS)
def test_any_text_survives_writing_and_reading(tmp_path, kind):
    @settings(max_examples=4 if kind in ("xlsx", "sav") else 30, derandomize=True, deadline=None)
    @given(st.lists(TEXTS, min_size=20, max_size=40))
    def check(texts):
        texts = [text.rstrip(" ") if kind == "sav" else text for text in texts + AWKWARD]
        frame = pd.DataFrame({"id": [f"0{n}" for n in range(len(texts))], "=text": texts})
        read = open_table(saved(tmp_path, [frame[:5], frame[5:]], kind)).frame()
        assert read.to_dict("list") == frame.to_dict("list")

    check()


@pytest.mark.parametrize("kind", FORMATS)
def test_codings_survive_with_the_three_kinds_of_missing_apart(tmp_path, kind):
    states = [None, NOT_APPLICABLE, CANNOT_CODE]
    frame = pd.DataFrame(
        {
            "tone of text": ["-", "+", "NA", *states],
            "all": [*states, "1", "2", "1"],
            "size": [-99.0, 0.125, 1e20, *states],
            "topics": [("a,b", "c"), (), ("a,b",), *states],
        },
        pd.MultiIndex.from_product(
            [["007", "7", "1234567890123456789"], ["a", "b"]], names=["unit", "coder"]
        ),
        dtype=object,
    )
    path = saved(tmp_path, [frame[:2], frame[2:]], kind, CODEBOOK.variables)
    assert read_codings(open_table(path), variables=CODEBOOK).frame.to_dict() == frame.to_dict()


def test_csv_escapes_formulas_and_never_numbers():
    texts = ["=1+1", "+x", "-x", "@x", "\t=x", " =x", "-1", "+1.5e3", "a=b"]
    for content in (
        b"".join(stream_table(pd.DataFrame({"text": texts}), "csv")),
        csv_bytes(["text"], zip(texts)),
    ):
        assert content.startswith(b"\xef\xbb\xbftext\r\n")
        cells = [row[0] for row in csv.reader(io.StringIO(content.decode("utf-8-sig")))][1:]
        assert cells == [MARK + text for text in texts[:6]] + texts[6:]


def test_excel_holds_no_formula_or_link(tmp_path):
    path = saved(tmp_path, pd.DataFrame({"=a": ["=1+1", "{=A1}", "http://example.org"]}), "xlsx")
    sheet = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_parquet_types_rest_on_all_chunks(tmp_path):
    chunks = [
        pd.DataFrame({"id": ["1"], "n": [2**60], "x": [None], "y": [1.5]}),
        pd.DataFrame({"id": ["2"], "n": [1], "x": [0.5], "y": [CANNOT_CODE]}),
    ]
    written = pq.read_table(saved(tmp_path, chunks, "parquet")).to_pydict()
    assert written == {"id": ["1", "2"], "n": [2**60, 1], "x": [None, 0.5], "y": ["1.5", CANNOT_CODE]}


def test_spss_treats_the_states_as_missing(tmp_path):
    frame = pd.DataFrame({"all": ["2", NOT_APPLICABLE, CANNOT_CODE]})
    read, meta = pyreadstat.read_sav(saved(tmp_path, frame, "sav", CODEBOOK.variables))
    assert read.iloc[:, 0].dropna().tolist() == [2]
    assert meta.variable_value_labels["all_2"] == {1: "2", 2: "3", -98: NOT_APPLICABLE, -99: CANNOT_CODE}


@pytest.mark.parametrize("kind", ["xlsx", "sav"])
def test_a_text_that_the_format_would_cut_is_refused(kind):
    with pytest.raises(InputError, match=r"column “text”.*32,767"):
        write_table(pd.DataFrame({"text": ["x" * 40_000]}), io.BytesIO(), kind)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "sav", "parquet"])
def test_a_table_without_rows_keeps_its_columns(tmp_path, kind):
    assert open_table(saved(tmp_path, pd.DataFrame(columns=["id", "text"]), kind)).columns == ["id", "text"]


def test_the_extension_names_the_format():
    assert export_format("gold.XLSX") == "xlsx"
    with pytest.raises(InputError, match=r"\.csv, \.xlsx"):
        export_format("gold.doc")
