import re

import pytest

from assay.codebook import (
    CANNOT_CODE,
    NOT_APPLICABLE,
    Codebook,
    InvalidValueError,
    ValueMatcher,
    check_answers,
    in_words,
)
from assay.codebook.prompt import to_prompt
from assay.errors import InputError
from assay.validation import validate
from tests.study import CODEBOOK

EXTRA = [
    {"name": "pictures", "type": "ratio", "maximum": 20},
    {
        "name": "actors",
        "type": "multilabel",
        "categories": [{"code": code} for code in ("firm", "state", "NA")],
    },
]
BOOK = Codebook(variables=CODEBOOK["variables"] + EXTRA)
VALID = {"relevant": "1", "topic": "jobs", "tone": "-1", "pictures": 2, "actors": ["state", "firm"]}


def test_answers_are_stored_in_one_form():
    assert check_answers(BOOK, VALID) == VALID | {"pictures": 2.0, "actors": ["firm", "state"]}


@pytest.mark.parametrize("answer", ["0", CANNOT_CODE])
def test_a_filtered_out_variable_is_marked_not_applicable(answer):
    assert check_answers(BOOK, VALID | {"relevant": answer, "topic": None})["topic"] == NOT_APPLICABLE


def test_an_import_may_leave_variables_not_coded():
    assert check_answers(BOOK, {"tone": "0"}, complete=False) == {"tone": "0"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"relevant": "0"}, "“topic” is not asked"),
        ({"topic": NOT_APPLICABLE}, "“topic” is asked here"),
        ({"topic": None}, "“topic” needs an answer"),
        ({"tone": "2"}, "“2” is not a code"),
        ({"tone": ["1"]}, "takes one code"),
        ({"actors": "firm"}, "takes a list"),
        ({"pictures": -1}, "below 0"),
        ({"pictures": 21}, "above 20"),
        ({"pictures": True}, "takes a number"),
        ({"pictures": float("nan")}, "takes a number"),
        ({"colour": "red"}, "no variable “colour”"),
    ],
)
def test_an_answer_outside_the_codebook_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        check_answers(BOOK, VALID | change)


@pytest.mark.parametrize(
    ("name", "raw", "stored"),
    [
        ("relevant", " TRUE ", "1"),
        ("relevant", False, "0"),
        ("relevant", 1.0, "1"),
        ("tone", "negative", "-1"),
        ("tone", "−1,0", "-1"),
        ("tone", "+1", "1"),
        ("tone", "NA", None),
        ("tone", "[Cannot code]", CANNOT_CODE),
        ("pictures", "1,5", 1.5),
        ("actors", "State; firm", ["firm", "state"]),
        ("actors", "NA", ["NA"]),
        ("actors", "[none]", []),
    ],
)
def test_a_value_matches_however_it_is_spelt(name, raw, stored):
    assert ValueMatcher(BOOK.by_name[name])(raw) == stored


@pytest.mark.parametrize(("name", "raw"), [("pictures", "1,234"), ("pictures", "inf"), ("tone", "yes")])
def test_an_ambiguous_or_foreign_value_does_not_match(name, raw):
    with pytest.raises(InvalidValueError):
        ValueMatcher(BOOK.by_name[name])(raw)


def test_yes_is_the_positive_category_in_any_order():
    categories = [{"code": "1", "label": "Yes"}, {"code": "2", "label": "No"}]
    variable = Codebook(variables=[{"name": "v", "type": "binary", "categories": categories}]).variables[0]
    assert (variable.positive, ValueMatcher(variable)("false")) == ("1", "2")
    with pytest.raises(InvalidValueError):
        ValueMatcher(variable)("0")


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ([{"name": "a", "categories": [{"code": "x"}, {"code": "X"}]}], "“a” has the code “x” twice"),
        ([{"name": "a", "type": "binary", "categories": [{"code": "x"}]}], "exactly two"),
        (CODEBOOK["variables"][1:], "needs “relevant” to come before it"),
        ([{"name": " ", "type": "text"}], "variables > no. 1 > name: This cannot be empty"),
    ],
)
def test_a_codebook_that_cannot_work_is_refused(variables, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        validate(Codebook, {"variables": variables})


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("a", "Apples"),
        (["a", "b"], "Apples, b"),
        ([], "None of the labels"),
        (2.0, "2"),
        (1234567.5, "1234567.5"),
    ],
)
def test_an_answer_reads_by_its_titles_and_with_all_its_digits(answer, words):
    assert in_words(answer, {"a": "Apples"}) == words


def test_a_large_bound_is_stated_with_all_its_digits():
    book = Codebook(variables=[{"name": "sum", "type": "ratio", "maximum": 1_234_567}])
    assert "Give a number, at least 0, at most 1234567." in to_prompt(book)
    with pytest.raises(InputError, match="1234568 is above 1234567"):
        check_answers(book, {"sum": 1_234_568})
