import krippendorff
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.codebook import NOT_APPLICABLE, Codebook, Variable
from assay.errors import InputError
from assay.tables import CodingsLayout, PredictionsLayout, UnitsLayout, VariableHint, grid
from assay.tables.codings import read_codings
from assay.tables.keys import text_key
from assay.tables.labels import read_gold, read_predictions
from assay.tables.opening import open_table, table_from_frame
from assay.tables.units import read_units

TONE = Variable(name="tone", categories=[{"code": "1", "label": "Good"}, {"code": "2", "label": "Bad"}])


def units(table, **layout):
    reader = read_units(table, UnitsLayout(**layout))
    return {unit: text for chunk in reader for unit, text in zip(chunk.ids, chunk.texts, strict=True)}, reader


def answers(frame):
    return frame.iloc[:, 0].to_dict()


def test_units_are_keyed_by_id_text_row_or_several_columns(opened):
    table = opened("Post ID,part,story\n007,a|b,First text\n7,c,Second text\n")
    found, reader = units(table)
    assert (found, reader.layout.metadata) == ({"007": "First text", "7": "Second text"}, ["part"])
    assert list(units(table, unit=[])[0]) == ["1", "2"]
    assert list(units(table, unit=["post id", "PART"])[0]) == ["007|a\\|b", "7|c"]
    assert units(table, text="")[0] == {"007": "", "7": ""}
    long = "word " * 100
    assert list(units(opened(f"text\nshort\n{long}\n{long}!"))[0]) == [
        "short",
        text_key(long),
        text_key(long + "!"),
    ]


def test_a_repeated_unit_is_read_once_and_another_text_is_refused(opened, monkeypatch):
    monkeypatch.setattr(grid, "CHUNK_CHARACTERS", 1)
    content = "id,text,coder\n" + "".join(f"{n % 150},t{n % 150},c{n % 4}\n" for n in [0, 150, *range(400)])
    found, reader = units(opened(content))
    assert (len(found), reader.count, reader.layout.metadata) == (150, 150, [])
    assert "252" in reader.notes[0]
    with pytest.raises(InputError, match=r"row 404, column “text”.*“1” has another text in row 5"):
        units(opened(content + "1,other,c1\n"))


@pytest.mark.parametrize(
    ("ids", "warned"),
    [(["1.2E+17", "5"], True), (["1234567890123450000"], True), (["1234567890123456789", "12e45"], False)],
)
def test_rounded_ids_are_pointed_out(ids, warned):
    found, reader = units(table_from_frame(pd.DataFrame({"id": ids, "text": "t"})))
    assert list(found) == ids
    assert any("rounded" in note for note in reader.notes) == warned


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from(["1", "2", None])] * 3), max_size=6))
def test_all_shapes_give_the_same_codings(rows):
    wide = pd.DataFrame([("1", "2", "1"), *rows], columns=["a", "b", "c"])
    wide.index = pd.Index([f"u{n}" for n in range(len(wide))], name="id")
    long = wide.rename_axis(columns="coder").stack().rename("tone")
    for frame in (wide, long.to_frame(), wide.T.rename_axis("coder"), wide.add_prefix("Tone_")):
        assert (
            answers(read_codings(table_from_frame(frame), variables=[TONE]).frame) == long.dropna().to_dict()
        )


def test_recals_pairs(opened):
    frame = read_codings(opened("1,1,5,6\n2,1,5,5\n"), CodingsLayout(shape="recal")).frame
    assert frame.loc["1"].to_dict("list") == {"variable 1": ["1", "1"], "variable 2": ["5", "6"]}


def test_values_match_by_code_or_label_and_missing_codes_are_not_coded(opened):
    content = "id,coder,value\n1,Ann, good\n2,ann ,2.0\nid,coder,value\n3,Ann,NA\n4,Ann,99\n,Ann,\n"
    codings = read_codings(opened(content, missing=["99"]), variables=Codebook(variables=[TONE]))
    assert answers(codings.frame) == {("1", "Ann"): "1", ("2", "Ann"): "2"}
    with pytest.raises(InputError, match=r"file\.csv, row 6, column “value”: “99” is not a category"):
        read_codings(opened(content), variables=Codebook(variables=[TONE]))


@pytest.mark.parametrize(("row", "place"), [("2,,1", "“coder”: The coder"), (",a,1", "“id”: The unit's id")])
def test_an_answer_needs_its_unit_and_coder(opened, row, place):
    with pytest.raises(InputError, match=f"row 3, column {place} is empty"):
        read_codings(opened(f"id,coder,value\n1,a,1\n{row}\n"))


def test_repeats(opened):
    table = opened("id,coder,value\n1,a,x\n2,a,x\n2,a,X\n1,a,y\n")
    with pytest.raises(InputError, match=r"row 5, column “value”.*“y” from coder “a” here, but “x” in row 2"):
        read_codings(table)
    corrected = read_codings(table, CodingsLayout(repeats="correction"))
    assert answers(corrected.frame) == {("1", "a"): "y", ("2", "a"): "x"}
    assert answers(corrected.rounds[0].corrected) == {("1", "a"): "x"}
    assert [note[-2] for note in corrected.notes] == ["1", "1"]
    retested = read_codings(table, CodingsLayout(repeats="retest")).rounds[0]
    assert answers(retested.frame) == {("1", "a"): "x", ("2", "a"): "x"}
    assert answers(retested.retest) == {("1", "a"): "y", ("2", "a"): "x"}


def test_rounds_stay_apart(opened):
    codings = read_codings(opened("id,coder,round,value\n1,a,pilot,x\n1,a,main,y\n"))
    assert {item.name: item.frame["value"].tolist() for item in codings.rounds} == {
        "pilot": ["x"],
        "main": ["y"],
    }
    with pytest.raises(InputError, match="several rounds"):
        _ = codings.frame


def test_a_coders_comment_is_not_the_text(opened):
    assert read_codings(opened("id,coder,value,comment\n1,a,x,hard\n1,b,x,easy\n")).texts == {}
    assert read_codings(opened("id,coder,value,text\n1,a,x,Hi\n1,b,x,Hi\n")).texts == {"1": "Hi"}


def test_filters_mark_what_was_not_asked(opened):
    asked = Variable(name="why", categories=[{"code": "x"}], filter={"variable": "tone", "codes": ["2"]})
    codebook = Codebook(variables=[TONE, asked])
    gold = read_gold(opened("id,tone,why\n1,1,\n2,2,x\n3,2,\n"), variables=codebook)
    assert gold.frame["why"].tolist() == [NOT_APPLICABLE, "x", None]
    with pytest.raises(InputError, match=r"row 2, column “why”.*not asked"):
        read_gold(opened("id,tone,why\n1,1,x\n"), variables=codebook)


def test_variables_come_from_the_values_without_a_codebook(opened):
    table = opened("id;n;word\n1;10;low\n2;0,5;High\n3;2.0;high\n4;0.5;NA\n")
    gold = read_gold(table, variables=[VariableHint.parse("N:ordinal"), VariableHint.parse("word")])
    assert [variable.codes for variable in gold.variables] == [["0.5", "2", "10"], ["High", "low"]]
    assert gold.frame["N"].tolist() == ["10", "0.5", "2", "0.5"]
    assert read_gold(table, variables=[VariableHint.parse("n:ratio")]).frame["n"].tolist() == [
        10,
        0.5,
        2,
        0.5,
    ]
    with pytest.raises(InputError, match="categories in order"):
        read_gold(table, variables=[VariableHint.parse("word:ordinal")])
    ordered = read_gold(table, variables=[VariableHint.parse("word:ordinal", ["low", "high"])])
    assert ordered.frame["word"].tolist() == ["low", "high", "high", None]


def test_predictions_keep_what_the_model_wrote(opened):
    read = read_predictions(opened("id,tone,p\n1, I refuse,.5\n2,,\n3,NA,1\n3,NA,1\n"), variables=[TONE])
    assert answers(read.frame) == {"1": " I refuse", "2": None, "3": "NA"}
    assert read.extras[""]["p"].tolist() == [".5", "", "1"]
    with pytest.raises(InputError, match=r"row 3.*repetition"):
        read_predictions(opened("id,tone\n1,1\n1,2\n"), variables=[TONE])


def alpha(frame, level="nominal"):
    values = frame.iloc[:, 0]
    numbers = values.map({code: place for place, code in enumerate(sorted(values.unique()))})
    return krippendorff.alpha(numbers.unstack("unit").to_numpy(float), level_of_measurement=level)


@pytest.mark.parametrize(
    ("file", "variable", "expected"),
    [
        ("ecosent/crowdcodings.csv", "value", 0.533458),
        ("ecosent/manual_coding.csv", "value", 0.656302),
        ("ecosent/icr_data.csv", "Economisch", 0.642391),
        ("fbposts/fbposts.csv", "pop_elite", 0.339101),
        ("recal/hayes-krippendorff-2007.csv", "value", 0.476510),
        ("recal/krippendorff-2018-p290.csv", "value", 0.743421),
        ("recal/krippendorff-2018-p306.csv", "value", 0.234375),
        ("recal/krippendorff-2018-p310.csv", "value", 0.759162),
        ("recal/wikipedia.csv", "value", 0.691358),
        ("recal/chan-saeltzer-2020.csv", "value", 0.072),
    ],
)
def test_real_codings_give_the_published_alpha_with_everything_guessed(
    reference_data, file, variable, expected
):
    codings = read_codings(open_table(reference_data / file), variables=[VariableHint(name=variable)])
    assert alpha(codings.frame) == pytest.approx(expected, abs=1e-6)
    assert any("423 rows" in note for note in codings.notes) == ("icr" in file)


def test_recals_files_lose_no_row(reference_data):
    files = sorted(reference_data.glob("recal/freelon-2010-r*.csv"))
    assert len(files) == 20
    for file in files:
        expected = pd.read_csv(file, header=None, dtype=str).melt()["value"].tolist()
        assert read_codings(open_table(file)).frame["value"].tolist() == expected


def test_columns_can_be_rounds(reference_data):
    columns = [{"column": f"label{n}", "variable": "hate", "round": n} for n in (1, 2)]
    layout = CodingsLayout(unit=["row", "condition"], answers=columns)
    codings = read_codings(open_table(reference_data / "xhatestability/annotations.csv"), layout)
    assert [alpha(item.frame) for item in codings.rounds] == pytest.approx([0.289284, 0.277051], abs=1e-6)


def test_real_texts_gold_and_predictions(reference_data):
    def table(name):
        return open_table(reference_data / "ecosent" / f"{name}.csv")

    assert len(units(table("gold_sentences"))[0]) == 300
    assert len(units(table("icr_data"))[0]) == table("icr_data").frame()["ID"].nunique()
    gold = read_gold(table("gold_en")).frame["value"]
    assert gold.value_counts().to_dict() == {"-1": 99, "0": 112, "1": 73}

    def accuracy(predictions):
        scores = [(frame["value"][gold.index] == gold).mean() for frame in predictions.repetitions.values()]
        return pytest.approx(sum(scores) / len(scores), abs=1e-6)

    assert accuracy(read_predictions(table("nb_predictions"))) == 0.580986
    assert accuracy(read_predictions(table("cnn_predictions"))) == 0.631338
    svm = PredictionsLayout(where={"Variable": "SVM"})
    assert accuracy(read_predictions(table("combined_predictions"), svm)) == 0.573944


def test_a_wide_sheet_as_people_keep_it(opened):
    rows = "".join(f"{unit},{unit % 2},1e+00,seen\n" for unit in range(510, 520))
    codings = read_codings(opened(f"```csv\nNummer,a,b,remark\n{rows}Total,5,10,\n```\n"))
    assert codings.frame["value"].unstack().to_dict("list") == {"a": ["0", "1"] * 5, "b": ["1"] * 10}
    assert codings.notes == [
        "Row 13 (“Total”) is a summary and was left out.",
        "Columns that were not read as coders: remark.",
    ]


def test_gaps_and_errors_do_not_pass_for_categories(opened):
    assert "“N/A” was read as a category" in read_gold(opened("id,value\n1,1\n2,N/A\n")).notes[0]
    with pytest.raises(InputError, match=r"row 3.*#REF!"):
        read_gold(opened("id,value\n1,1\n2,#REF!\n"))


def test_a_columns_decimal_commas_settle_or_expose_its_other_numbers(opened):
    size = [VariableHint.parse("size:ratio")]
    assert read_gold(opened("id;size\n1;0,5\n2;1,234\n"), variables=size).frame["size"].tolist() == [
        0.5,
        1.234,
    ]
    for rows in ("1;0,5\n2;1.234\n", "1;5\n2;1,234\n"):
        with pytest.raises(InputError, match=r"row 3.*thousands separator"):
            read_gold(opened("id;size\n" + rows), variables=size)


def test_a_transposed_file_names_the_cell_of_a_bad_value(opened):
    with pytest.raises(InputError, match="row 3, column “u2”: “7”"):
        read_codings(opened("name,u1,u2\nann,1,2\nbo,1,7\n"), CodingsLayout(shape="transposed"), [TONE])


@pytest.mark.parametrize("content", [",,3\n1,2,2\n1,1,2\n", "a,b,,\na,a,b,b\nb,a,b,a\n"])
def test_a_sparse_first_row_is_not_a_title(opened, content):
    assert opened(content).frame().index.tolist() == [1, 2, 3]
