"""Packed codings and those saved since must read as the database's rows do."""

import pytest
from django.db.models import Avg

from annotation.codings.frames import read_codings
from annotation.codings.revisions import Revision, add_revision
from annotation.models import Assignment, Coding
from annotation.reliability import packed
from annotation.reliability.snapshot import Snapshot
from annotation.reliability.stored import current_reliability, stamp_of
from annotation.rounds.progress import round_progress


@pytest.fixture
def packed_round(coded, monkeypatch):
    monkeypatch.setattr(packed, "WORTH_PACKING", 100)
    monkeypatch.setattr(packed, "OVERTAKEN", 10)
    monkeypatch.setattr(packed, "PARSED_TOGETHER", 30)
    current_reliability(coded)
    return coded


def assert_as_stored(round_):
    found = Snapshot(round_).own.answers.astype(object).sort_index()
    expected = read_codings(round_)[found.columns]
    assert found.index.tolist() == expected.index.tolist()
    assert found.fillna("none").to_dict("list") == expected.fillna("none").to_dict("list")


def test_only_codings_saved_since_are_fetched(study, packed_round, monkeypatch):
    fetched, fetch = [], packed.fetch_rows
    monkeypatch.setattr(packed, "fetch_rows", lambda rows: fetched.append(len(rows)) or fetch(rows))
    assert_as_stored(packed_round)
    first, second = packed_round.assignments.order_by("pk")[:2]
    stamps = {stamp_of(packed_round)}
    for change in (
        lambda: add_revision(first, Revision({"relevant": "[cannot code]"})),
        lambda: add_revision(second, Revision({"tone": "1"}, independent=False)),
        lambda: study.add_codings(packed_round, [(first.unit, study.owner, {"tone": "-1"})]),
        lambda: add_revision(first, Revision({"relevant": "0", "tone": "0"})),
    ):
        change()
        assert_as_stored(packed_round)
        stamps.add(stamp_of(packed_round))
    assert (fetched, len(stamps)) == ([1, 2, 3, 4], 5)


@pytest.mark.parametrize("gap", [5, 50])
def test_a_coding_that_commits_after_later_ones_is_found(study, packed_round, monkeypatch, gap):
    def save(unit, pk):
        turn = Assignment.objects.create(
            round=packed_round, unit=unit, coder=study.owner, position=pk, state="done"
        )
        Coding.objects.create(pk=pk, assignment=turn, answers={"tone": "1"})

    early, overtaken = study.project.units.all()[:2]
    free = Coding.objects.latest("pk").pk + 1
    save(early, free + gap)
    monkeypatch.setattr(packed, "WORTH_PACKING", 1)
    packed_round.stored_figures.all().delete()
    current_reliability(packed_round)
    save(overtaken, free)
    assert_as_stored(packed_round)


def test_the_pace_follows_revisions_of_codings_that_are_in_its_stored_sums(study, coded, monkeypatch):
    monkeypatch.setattr(packed, "WORTH_PACKING", 100)
    monkeypatch.setattr(packed, "OVERTAKEN", 10)
    for coding in Coding.objects.all()[::7]:
        Coding.objects.filter(pk=coding.pk).update(active_seconds=coding.pk % 11)
    current_reliability(coded)
    turn = Coding.objects.exclude(active_seconds=None).first().assignment
    add_revision(turn, Revision({"tone": "1"}, active_seconds=500))
    add_revision(turn, Revision({"tone": "0"}, active_seconds=900, independent=False))
    coders = round_progress(coded).coders
    assert len(coders) == 3
    for coder in coders:
        own = Coding.objects.filter(assignment__coder=coder.id)
        mean = own.filter(counts=True).aggregate(mean=Avg("active_seconds"))["mean"]
        assert coder.seconds_per_unit == pytest.approx(mean)
