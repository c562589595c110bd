import csv
import io
import json
from dataclasses import replace
from typing import get_args

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.models import Assignment, Coding, Event, Round, Unit
from assay.codebook import CANNOT_CODE
from assay.tables import ExportFormat
from tests.importing import Importing
from tests.study import CODEBOOK

FORMATS = get_args(ExportFormat)
few = settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])

tricky = st.sampled_from(["007", "7", "NA", "0", "=1+1", "-x", 'a,"b";\nc', "1234567890123456789", "é😀"])
words = tricky | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
VARIABLES = [
    *CODEBOOK["variables"],
    {"name": "comment", "type": "interval"},
    {"name": "frames", "type": "multilabel", "categories": [{"code": "a"}, {"code": "b"}]},
]
answers = st.fixed_dictionaries(
    {"tone": st.sampled_from(["-1", "0", "1", CANNOT_CODE])},
    optional={
        "relevant": st.sampled_from(["0", "1", CANNOT_CODE]),
        "note": words,
        "comment": st.integers(-9999, 9999).map(lambda n: n / 8) | st.just(CANNOT_CODE),
        "frames": st.lists(st.sampled_from("ab"), unique=True),
    },
)


@pytest.fixture
def here(study, api):
    return Importing(study, api(study.researcher))


@pytest.fixture
def there(study, api):
    return Importing(
        replace(study, project=study.outsider.project, owner=study.outsider), api(study.outsider)
    )


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def units_of(project):
    return list(project.units.order_by("pk").values_list("key", "text", "metadata"))


def codings_of(project, *details):
    turn = ["round__name", "round__purpose", "round__retest_of__name", "kind", "unit__key", "coder__name"]
    fields = [f"assignment__{field}" for field in turn]
    codings = Coding.objects.filter(assignment__round__project=project).order_by(*fields, "revision")
    return list(
        (codings if details else codings.filter(counts=True)).values_list(*fields, "answers", *details)
    )


@pytest.mark.parametrize("format", FORMATS)
@few
@given(
    units=st.dictionaries(
        words,
        st.tuples(st.none() | words, st.dictionaries(st.sampled_from(["text", "id", "a/é"]), words)),
        min_size=1,
        max_size=5,
    )
)
def test_units_come_back_as_they_left(here, there, format, units):
    project = here.study.project
    with transaction.atomic():
        Unit.objects.bulk_create(
            Unit(project=project, key=k, text=t, metadata=m) for k, (t, m) in units.items()
        )
        there.report("units", here.export("units", format=format), filename=f"units.{format}")
        assert units_of(there.study.project) == units_of(project)
        transaction.set_rollback(True)


@pytest.mark.parametrize("format", FORMATS)
@few
@given(
    keys=st.lists(words, min_size=2, max_size=2, unique=True), given=st.tuples(*[answers] * 6), comment=words
)
def test_codings_come_back_as_they_left(here, there, format, keys, given, comment):
    study, (x, y, z) = here.study, here.study.coders
    with transaction.atomic():
        for side in (here, there):
            side.study.publish({"variables": VARIABLES})
        one, two = Unit.objects.bulk_create(Unit(project=study.project, key=key) for key in keys)
        first = study.add_round([(two, x, given[0]), (one, x, given[1]), (one, y, given[2])], closed=False)
        study.add_codings(first, [(one, z, given[3])], "reference")
        study.add_codings(first, [(one, x, given[4])], "retest")
        study.add_round([(one, y, given[5])], purpose="retest", kind="retest", retest_of=first)
        earlier = Coding.objects.order_by("pk").first()
        Coding.objects.create(
            assignment=earlier.assignment,
            revision=2,
            answers={"tone": "1"},
            comment=comment,
            flagged=True,
            active_seconds=2.5,
            independent=False,
            counts=False,
        )
        with transaction.atomic():
            there.report("codings", here.export("codings", format=format, layout="wide"))
            assert codings_of(there.study.project) == codings_of(study.project)
            transaction.set_rollback(True)
        there.report("codings", here.export("codings", format=format, revisions=True))
        details = ["assignment__position", "revision", "comment", "flagged", "active_seconds", "saved_at"]
        details += ["counts", "independent", "late"]
        assert codings_of(there.study.project, *details) == codings_of(study.project, *details)
        transaction.set_rollback(True)


@pytest.fixture
def coded(study):
    (one, two), (x, y, _) = study.add_units(2), study.coders
    return study.add_round(
        [
            (one, x, {"relevant": "0", "tone": CANNOT_CODE}),
            (one, y, {"relevant": "1", "topic": "jobs", "note": "=SUM(A1)"}),
            (two, x, {"tone": "-1"}),
        ],
        closed=False,
    )


def test_the_long_layout_keeps_three_kinds_of_missing_apart(here, coded):
    first, second, _ = rows(here.export("codings", texts=True))
    assert list(first.values())[:9] == [
        *("u1", "coder-1", "Round 1", "regular", "Text number 1."),
        *("0", "[not applicable]", "[cannot code]", ""),
    ]
    assert not second["note"].startswith("=")
    assert Event.objects.last().detail == "Exported the codings of “Economic news” as csv."


def test_the_wide_layout_has_a_row_for_each_unit(here, coded):
    found = [json.loads(line) for line in here.export("codings", layout="wide", format="jsonl").splitlines()]
    assert [(row["unit"], row["tone @ coder-1"], row["topic @ coder-2"]) for row in found] == [
        ("u1", CANNOT_CODE, "jobs"),
        ("u2", "-1", None),
    ]


def test_codings_that_enter_no_figure_come_only_on_request(here, coded):
    Coding.objects.create(
        assignment=Assignment.objects.first(), revision=2, answers={}, counts=False, late=True
    )
    assert (len(rows(here.export("codings"))), len(rows(here.export("codings", revisions=True)))) == (3, 4)


def test_one_round_or_one_kind(here, study, coded):
    later = study.add_round([(Unit.objects.first(), study.coders[0], {"tone": "0"})], kind="retest")
    assert [row["round"] for row in rows(here.export("codings", round=later.pk))] == ["Round 2"]
    assert {row["round"] for row in rows(here.export("codings", kind="regular"))} == {"Round 1"}


def test_rounds_with_one_name_stay_apart(here, there, study, coded):
    study.add_round([(Unit.objects.first(), study.coders[0], {"tone": "0"})])
    Round.objects.update(name="Pilot")
    assert len(there.report("codings", here.export("codings"))["rounds"]) == 2


def test_importing_a_projects_own_export_doubles_nothing(here, coded):
    Round.objects.update(closed_at=timezone.now())
    assert here.report("codings", here.export("codings"))["summary"].startswith("Nothing new")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",true,true,false,", ",true,false,false,", "row 2, column “counts”"),
        (",true,true,false,", ",perhaps,true,false,", "“perhaps” is not true or false"),
        (",reliability,", ",fun,", "row 2, column “purpose”"),
    ],
)
def test_an_export_that_was_edited_wrongly_is_refused(here, there, coded, old, new, cause):
    assert cause in there.error("codings", here.export("codings").decode().replace(old, new))


def test_a_modeller_gets_only_the_metadata_that_coders_see(here, study, api):
    here.report("units", "id,text,outlet,gold\n1,One,A,yes\n")
    study.project.shown_columns = ["outlet"]
    study.project.save()
    assert rows(Importing(study, api(study.modeller)).export("units")) == [
        {"unit": "1", "text": "One", "outlet": "A"}
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_project_can_be_exported(here, format):
    for what in ("units", "codings"):
        assert bool(here.export(what, format=format)) == (format != "jsonl")


def test_a_text_that_excel_cannot_hold_is_refused_before_the_download_starts(here, study):
    Unit.objects.create(project=study.project, key="1", text="x" * 40_000)
    response = here.client.get(study.api("exports/units/?format=xlsx"))
    assert (response.status_code, Event.objects.count()) == (400, 0)
    assert "Export as CSV" in response.json()["detail"]
