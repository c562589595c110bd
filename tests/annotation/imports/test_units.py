import pytest

from annotation.imports import running, units
from annotation.imports.columns import metadata_columns
from annotation.models import Event, Import, Unit, UnitChange
from assay_jobs.models import Job
from assay_jobs.running import run_jobs

TEXTS = "id,text,outlet\n1,One two three,A\n2,Four,A\n3,Five six, B \n4,Seven eight nine ten,B\n"


class KilledError(BaseException):
    """Like kill -9, it lets no handler of errors run."""


def stored():
    return {key: rest for key, *rest in Unit.objects.values_list("key", "text", "metadata")}


def kill(*args):
    raise KilledError


def restart_job():
    Job.objects.filter(status="running").update(status="queued")
    return run_jobs()[0]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("assay.tables.grid.chunk_rows", lambda width: 100)


def many(count):
    return "id,text\n" + "".join(f"n{n},Text {n}\n" for n in range(count))


def test_texts_come_with_their_metadata_and_are_logged(send, study):
    report = send.report("units", TEXTS)
    assert stored()["3"] == ["Five six", {"outlet": "B"}]
    assert report["summary"] == "4 new units, with the metadata “outlet”."
    assert metadata_columns(study.project) == ["outlet"]
    assert Event.objects.get().detail == "Imported texts from file.csv."


def test_the_report_has_empty_texts_duplicates_rounded_ids_and_lengths_by_group(send):
    report = send.report("units", TEXTS + "5, ,A\n2.01502E+17,Four,B\n")
    assert report["empty"] == {"count": 1, "examples": ["row 6"]}
    assert stored()["5"][0] is None
    assert report["duplicates"] == {"count": 1, "examples": ["row 7 repeats row 3"]}
    assert "rounded" in report["notes"][0]
    assert report["lengths"] == {"texts": 5, "mean_words": 2.2, "fewest_words": 1, "most_words": 4}
    figures = ("texts", "mean_words", "fewest_words", "most_words")
    groups = {group["value"]: list(map(group.get, figures)) for group in report["groupings"][0]["groups"]}
    assert groups == {"A": [2, 2, 1, 3], "B": [3, pytest.approx(7 / 3), 1, 4]}


def test_groups_add_up_over_chunks_and_a_column_of_many_values_is_none(send, small_chunks):
    rows = "".join(f"{n},{'word ' * (1 + n % 2)},{'AB'[n % 2]},{n // 8}\n" for n in range(400))
    (grouping,) = send.report("units", "id,text,outlet,day\n" + rows)["groupings"]
    assert [(g["value"], g["texts"], g["mean_words"]) for g in grouping["groups"]] == [
        ("A", 200, 1),
        ("B", 200, 2),
    ]


def test_a_repeated_request_is_the_same_import(send):
    first, second = (send.upload("imports/units/", TEXTS).json() for _ in range(2))
    assert (first["id"], first["job"]["id"]) == (second["id"], second["job"]["id"])
    assert Import.objects.count() == 1


def test_the_file_saved_again_doubles_nothing(send):
    send.report("units", TEXTS)
    before = stored()
    report = send.report("units", TEXTS.replace(",", ";").replace("\n", "\r\n"))
    assert report["summary"].startswith("Nothing new.")
    assert stored() == before


def test_another_text_under_a_known_id_is_refused_and_leaves_nothing(send, small_chunks):
    send.report("units", TEXTS)
    send.report("codings", "id,coder,value\nn1,a,1\n")
    before = stored()
    error = send.error("units", many(300) + "2,Another\n")
    assert "row 302, column “text”" in error
    assert "“2” with another text: “Four”" in error
    assert stored() == before
    assert (Unit.with_incomplete.count(), UnitChange.objects.count()) == (5, 0)


def test_texts_fill_in_units_that_came_without_them(send):
    send.report("codings", "id,coder,value\n1,a,x\n1,b,y\n")
    report = send.report("units", TEXTS)
    assert (report["new_units"], report["texts_added"]) == (3, 1)
    assert stored()["1"] == ["One two three", {"outlet": "A"}]


def test_metadata_is_added_and_replaced_only_on_request(send, study):
    send.report("units", TEXTS)
    more = "id,outlet,year\n1,C,2020\n2,A,\n"
    report = send.report("units", more, text="")
    assert stored()["1"] == ["One two three", {"outlet": "A", "year": "2020"}]
    assert stored()["2"] == ["Four", {"outlet": "A"}]
    assert "other metadata values than the file: 1." in report["notes"][0]
    send.report("units", more, text="", overwrite_metadata=True)
    assert stored()["1"][1] == {"outlet": "C", "year": "2020"}
    assert metadata_columns(study.project) == ["outlet", "year"]


def test_a_killed_import_shows_nothing_and_its_next_attempt_starts_afresh(send, small_chunks, monkeypatch):
    send.upload("imports/units/", many(300))
    with monkeypatch.context() as patch, pytest.raises(KilledError):
        patch.setattr(units, "report_progress", kill)
        run_jobs()
    assert (Unit.objects.count(), Unit.with_incomplete.count()) == (0, 100)
    assert restart_job().result["new_units"] == 300
    assert Unit.with_incomplete.count() == Unit.objects.count() == 300


@pytest.mark.parametrize(("step", "text"), [("record", None), ("delete_in_chunks", "One two three")])
def test_units_change_when_their_import_is_complete_and_no_sooner(send, monkeypatch, step, text):
    send.report("codings", "id,coder,value\n1,a,x\n")
    send.upload("imports/units/", TEXTS)
    with monkeypatch.context() as patch, pytest.raises(KilledError):
        patch.setattr(running, "_settle_earlier_attempts", lambda project_id: None)
        patch.setattr(running, step, kill)
        run_jobs()
    assert (stored()["1"][0], Import.objects.latest("pk").complete) == (text, bool(text))
    assert restart_job().result["texts_added"] == 1
    assert stored()["1"][0] == "One two three"
    assert not UnitChange.objects.exists()


def test_a_cancelled_import_leaves_nothing(send, monkeypatch):
    response = send.upload("imports/units/", TEXTS)
    Job.objects.update(cancel_requested=True)
    assert send.finish(response)["status"] == "cancelled"
    assert not Unit.with_incomplete.exists()


def test_a_project_runs_one_import_at_a_time(send):
    send.upload("imports/units/", TEXTS)
    send.upload("imports/codings/", "id,coder,value\n1,a,x\n")
    first, second = Job.objects.values_list("exclusive", flat=True)
    assert first == second != ""
