import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.codebook import NOT_APPLICABLE, Codebook
from assay.codebook.diff import changes
from assay.codebook.files import read_codebook, to_json, to_yaml
from assay.codebook.prompt import answer_schema, to_prompt
from assay.errors import InputError
from tests.study import CODEBOOK

BOOK = Codebook.model_validate(CODEBOOK)
prose = st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.sampled_from(
    ["null", "no", "~", "a\n b\n"]
)


@given(prose, prose, st.sampled_from(["01", "no", "null", "1e3", "-1"]), st.sampled_from([to_yaml, to_json]))
def test_a_codebook_survives_export_and_import(rules, label, code, write):
    variables = [
        {
            "name": "a",
            "rules": rules,
            "categories": [{"code": code, "label": label[:500], "examples": [{"text": label}]}],
        },
        {"name": "b", "type": "interval", "minimum": -1e-7, "filter": {"variable": "a", "codes": [code]}},
    ]
    codebook = Codebook(variables=variables)
    assert read_codebook(write(codebook).encode()) == codebook


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_codes_typed_in_yaml_stay_as_typed(encoding):
    text = (
        "variables:\r\n- name: größe\r\n  filter:\r\n  categories: [{code: 01}, {code: no}, {code: 1.10}]\r\n"
    )
    variable = read_codebook(text.encode(encoding)).variables[0]
    assert (variable.name, variable.codes) == ("größe", ["01", "no", "1.10"])


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,text\n1,a", "no codebook"),
        ('{"variables": [}', "Line 1, column 16"),
        ("variables:\n- name: a\n name: b", "line 3"),
        ("variables:\n- name: a\n  name: b", "line 2 has a key twice"),
        ("variables:\n- name: a\n  typ: text", "typ: There is no such field"),
        ('{"a":' * 5000 + "1" + "}" * 5000, "nested too deeply"),
        (ALIASES, "at most 1,000,000 values"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_codebook(text.encode())


def test_the_schema_takes_the_codebooks_answers_and_no_others():
    validator = jsonschema.Draft202012Validator(answer_schema(BOOK))
    answers = {"relevant": "0", "topic": NOT_APPLICABLE, "tone": "-1"}
    assert validator.is_valid(answers)
    assert not validator.is_valid(answers | {"tone": NOT_APPLICABLE})
    assert not validator.is_valid({"relevant": "0"})


def test_the_prompt_holds_every_instruction():
    category = {
        "code": "x",
        "label": "L1",
        "definition": "D1",
        "rules": "R1",
        "examples": [{"text": "E1", "note": "N1"}],
    }
    variable = {"name": "a", "question": "Q2", "definition": "D2", "rules": "R2", "categories": [category]}
    prompt = to_prompt(Codebook(rules="R3", variables=[variable]))
    assert [
        part for part in ("L1", "D1", "R1", "E1", "N1", "Q2", "D2", "R2", "R3") if part not in prompt
    ] == []


def test_a_diff_names_each_change():
    revised = BOOK.model_dump()
    revised["variables"][2]["categories"].reverse()
    revised["variables"][2]["categories"][0]["label"] = "Upbeat"
    revised["variables"][1]["categories"].append({"code": "tax"})
    del revised["variables"][3]
    found = [tuple(change.model_dump().values()) for change in changes(BOOK, Codebook(**revised))]
    assert found == [
        ("added", "topic", "tax", None, "", "tax"),
        ("changed", "tone", "1", "label", "Positive", "Upbeat"),
        ("changed", "tone", None, "order", "-1, 0, 1", "1, 0, -1"),
        ("removed", "note", None, None, "note", ""),
    ]
