import io
import json
import random
import zipfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

from assay.codebook import Variable
from assay.errors import InputError
from assay.tables import CodingsLayout, limits, records
from assay.tables.codings import read_codings
from assay.tables.labels import read_gold, read_predictions
from assay.tables.opening import open_table, table_from_frame
from assay.tables.units import read_units

CLEAN = {"id": ["007", "7", "1234567890123456789"], "text": ["NA", "0", "Café, €5; “ok”"]}
CSV = 'id,text\n007,NA\n7,0\n1234567890123456789,"Café, €5; “ok”"\n'
ROWS = pd.DataFrame(CLEAN).to_dict("records")


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def workbook(sheets, top=0):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, top):
                sheet.write_row(number, 0, row)
    return output.getvalue()


def ods(rows):
    names = ("office", "table", "text")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="a">'
        f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def ods_row(cells, rows=1, columns=1):
    cell = f'<table:table-cell office:value-type="string" table:number-columns-repeated="{columns}">'
    inner = "".join(f"{cell}<text:p>{text}</text:p></table:table-cell>" for text in cells)
    return f'<table:table-row table:number-rows-repeated="{rows}">{inner}</table:table-row>'


def parquet(columns):
    output = io.BytesIO()
    pq.write_table(pa.table(columns), output, store_schema=False)
    return output.getvalue()


SAVINGS = {
    "plain": CSV,
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "cp1252": CSV.encode("cp1252"),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": pd.DataFrame(CLEAN).to_csv(sep=";", index=False),
    "tabs": pd.DataFrame(CLEAN).to_csv(sep="\t", index=False),
    "sep line": "sep=,\n" + CSV,
    "title": "Study 1\nExported:,today\n\n" + CSV,
    "empty rows": CSV.replace("\n7", "\n\n,\n7") + ",\n",
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "spaces": 'id, text\n007, NA\n7, 0\n1234567890123456789, "Café, €5; “ok”"\n',
    "json": json.dumps(ROWS, indent=1),
    "json number": json.dumps(ROWS).replace('"1234567890123456789"', "1234567890123456789"),
    "json wrapped": json.dumps({"units": ROWS}),
    "json columns": json.dumps(CLEAN),
    "json from pandas": pd.DataFrame(CLEAN).to_json(),
    "json lines": "\n\n".join(map(json.dumps, ROWS)),
    "parquet": parquet(CLEAN),
    "ods": ods("".join(map(ods_row, [CLEAN, *zip(*CLEAN.values(), strict=True)]))),
    "zipped csv": zipped({"a.csv": CSV, "__MACOSX/._a.csv": "x"}),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_each_saving_gives_the_clean_table(opened, saving):
    table = opened(SAVINGS[saving], "upload")
    assert table.frame().to_dict("list") == CLEAN
    again = opened(SAVINGS[saving], "upload", **table.options.model_dump())
    assert again.frame().to_dict("list") == CLEAN


@pytest.mark.parametrize(
    "texts",
    [["one, two", "three, four", "five, six"], ["a;b", "plain"], ['"Stop" he said', "x"], ["'=1", "x"]],
)
def test_one_column_is_not_split_or_altered(opened, texts):
    assert opened("\n".join(["text", *texts])).frame()["text"].tolist() == texts


def test_rows_have_the_numbers_that_a_spreadsheet_shows(opened):
    assert opened('Title\n\nid,text\n1,"a\nb"\n\n2,c\n').frame()["text"].to_dict() == {4: "a\nb", 6: "c"}


def test_an_accent_far_down_decides_the_encoding(opened):
    content = "id,text\n" + "1,abc\n" * 30_000 + "2,é\n"
    assert opened(content.encode("cp1252")).frame()["text"].iloc[-1] == "é"
    assert opened("id,text\n1,привет".encode("cp1251"), encoding="cp1251").frame()["text"][2] == "привет"


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "is empty"),
        ("id,text\n", "a.csv", "no rows"),
        ("id,text\n1,a\n2,b,c\n", "a.csv", "row 3: It has 3 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', "a.csv", "row 3: A cell opens with a quotation mark"),
        ("id,text\n1,a\0b\n", "a.csv", "row 2, column “text”.*NUL"),
        ("id,text\n1," + "x" * 1_000_001, "a.csv", "row 2.*1,000,000 characters"),
        ('{"id": 1}\n{"id": \n', "a.jsonl", "row 2: It is not valid JSON"),
        ('[{"id": 1}, {"id": 2}', "a.json", "row 2: It is not valid JSON"),
        ('[{"id": 1}] [{"id": 2}]', "a.json", "goes on after"),
        ('[{"id": 1}, {"id": "\\ud83d"}]', "a.json", "row 2.*half of a character"),
        ("[" * 100_000, "a.json", "nested more than"),
        ('{"id": ' + "[" * 50 + "]" * 50 + "}", "a.jsonl", "nested more than"),
        (workbook({"a": [["id"]]})[:-40], "a.xlsx", "cannot be unpacked"),
        ("nonsense", "a.sav", "cannot be read as an SPSS file"),
        ("nonsense", "a.parquet", "cannot be read as Parquet"),
        (zipped({"a.csv": zipped({"b.csv": CSV})}), "a.zip", "zip inside a zip"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_cause(opened, content, name, message):
    with pytest.raises(InputError, match=message):
        opened(content, name).frame()


def test_columns_match_whatever_their_case(opened):
    table = opened("ID , Text,x,x\n1,a,b,c\n")
    assert table.column(" text") == "Text"
    with pytest.raises(InputError, match=r"no column “x”. Its columns are: ID, Text, x \(3\), x \(4\)"):
        table.column("x")


def test_json_streams_across_blocks_and_gains_columns_late(opened, monkeypatch):
    monkeypatch.setattr(records, "CHUNK_CHARACTERS", 7)
    monkeypatch.setattr(records, "_KEPT_CHARACTERS", 0)
    table = opened(json.dumps([{"id": 123456789}, {"id": 2.50}, {"id": None, "m": {"a": [1, 2]}}]), "a.json")
    assert table.frame().to_dict("list") == {"id": ["123456789", "2.5", ""], "m.a": ["", "", "1|2"]}


def test_a_frame_in_memory():
    frame = pd.DataFrame({"value": [1.0, None]}, pd.Index([2**60, 7], name="id"))
    assert table_from_frame(frame).frame().to_dict("list") == {"id": [str(2**60), "7"], "value": ["1", ""]}


def test_a_workbook_has_sheets_typed_cells_and_its_own_row_numbers(opened):
    rows = [["Title"], ["id", "day", "n"], [7, date(2020, 1, 2), 0.5], [1.2345678901234567e18, None, 2]]
    content = workbook({"Empty": [], "Texts": rows, "More": [["id"], ["x"]]}, top=2)
    table = opened(content, "a.xlsx")
    assert (table.sheets, table.options.sheet) == (["Empty", "Texts", "More"], "Texts")
    assert table.frame().T.to_dict("list") == {
        5: ["7", "2020-01-02", "0.5"],
        6: ["1.234567890123457e+18", "", "2"],
    }
    assert opened(content, sheet="more").frame()["id"].tolist() == ["x"]
    with pytest.raises(InputError, match="Its sheets are: Empty, Texts, More"):
        opened(content, sheet="Other")


def test_a_sheet_or_file_for_each_coder(opened):
    sheets = {"ann": [["id", "tone"], [1, "a"]], "bo": [["Tone", "ID"], ["b", 1]], "Help": [["Read"], ["me"]]}
    expected = {("1", "ann"): "a", ("1", "bo"): "b"}
    codings = read_codings(opened(workbook(sheets)))
    assert codings.frame["tone"].to_dict() == expected
    assert codings.notes == ["Sheets that were not read: Help."]
    files = {"ann.csv": "id,tone\n1,a\n", "bo.csv": "ID;Tone\n1;b\n"}
    assert read_codings(opened(zipped(files))).frame["tone"].to_dict() == expected
    assert (
        read_codings([opened(text, name) for name, text in files.items()]).frame["tone"].to_dict() == expected
    )


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_outrank_the_files_codes(opened, tmp_path, suffix):
    frame = pd.DataFrame({"id": [1.0, 2.0, 3.0], "tone": [1, 2, 9 if suffix == "sav" else None]})
    labels = {"tone": {1: "Negative", 2: "Positive"}}
    if suffix == "sav":
        pyreadstat.write_sav(
            frame, tmp_path / "a", variable_value_labels=labels, missing_ranges={"tone": [9]}
        )
    else:
        pyreadstat.write_dta(frame, tmp_path / "a", variable_value_labels=labels)
    table = opened((tmp_path / "a").read_bytes(), f"a.{suffix}")
    tone = Variable(
        name="tone", categories=[{"code": "0", "label": "negative"}, {"code": "1", "label": "positive"}]
    )
    assert read_gold(table, variables=[tone]).frame["tone"].to_dict() == {"1": "0", "2": "1", "3": None}
    assert read_gold(table).variables[0].titles == {"1": "Negative", "2": "Positive"}


def test_a_zip_of_texts(opened):
    files = {"x/007.txt": "Café\n".encode("cp1252"), "y/7.txt": "Café".encode("utf-8-sig"), "x/a.png": "?"}
    table = opened(zipped(files), "a.zip")
    assert table.frame().to_dict("list") == {
        "id": ["007", "7"],
        "text": ["Café\n", "Café"],
        "folder": ["x", "y"],
    }
    assert "x/a.png" in table.notes[0]


def test_small_files_that_unpack_to_something_huge_are_refused(opened, monkeypatch):
    far = io.BytesIO()
    with xlsxwriter.Workbook(far) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "x")
    monkeypatch.setattr(limits, "SMALL_UNPACKED_BYTES", 2**20)
    repeated = pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * 1000])
    for content in (
        far.getvalue(),
        ods(ods_row(["x" * 1000], rows=1_000_000, columns=90)),
        zipped({"a.txt": "x" * 3_000_000}),
        parquet({"text": repeated}),
    ):
        with pytest.raises(InputError, match="unpacks to"):
            opened(content).frame()


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="1,073,741,824 bytes"):
        open_table(tmp_path / "a.csv")


def test_damaged_files_are_read_or_refused_and_never_crash(opened):
    chance = random.Random(0)
    seeds = [content for name, content in SAVINGS.items() if name != "ods"]
    seeds += ["id,coder,value\n1,a,1\n1,b,2\n2,a,x\n", "1,2\n1,NA\n3,3\n", "coder,u1,u2\na,1,2\nb,1,1\n"]
    readers = [
        lambda table: list(read_units(table)),
        read_gold,
        read_predictions,
        read_codings,
        lambda table: read_codings(
            table, CodingsLayout(shape=chance.choice(["wide", "transposed", "recal"]))
        ),
    ]
    read = 0
    for _ in range(250):
        seed = chance.choice(seeds)
        content = bytearray(seed.encode() if isinstance(seed, str) else seed)
        for _ in range(chance.randint(1, 4)):
            place = chance.randrange(len(content) + 1)
            content[place : place + chance.randint(0, 3)] = chance.choices(b'",;\t\n\r{}[]:\\\0\xff 1a', k=1)
        with suppress(InputError):
            chance.choice(readers)(opened(bytes(content), "upload"))
            read += 1
    assert 20 < read < 230


def test_a_cover_sheet_and_a_column_of_remarks_are_passed_over(opened):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        pd.DataFrame({"About": ["Coded in May."]}).to_excel(book, sheet_name="Cover", index=False)
        sheet = pd.DataFrame({"id": [1, 2], "ann": ["a", "b"], "bo": ["a", "a"], "Remarks": ["b", "hard"]})
        sheet.to_excel(book, sheet_name="Data", index=False)
    codings = read_codings(opened(content.getvalue(), "book.xlsx"))
    assert codings.frame.index.unique("coder").tolist() == ["ann", "bo"]
    assert "not Cover" in codings.notes[0]


def test_an_excel_97_workbook(opened):
    """Written with xlwt: an empty sheet, then a title and a table that starts in B3."""
    table = opened(Path(__file__).with_name("codings.xls").read_bytes(), "upload")
    assert table.frame().loc[[4, 5]].to_numpy().tolist() == [
        ["007", "ann", "1", "Café ☃", "2020-01-02"],
        ["7", "ann", "-1", "NA", ""],
    ]
