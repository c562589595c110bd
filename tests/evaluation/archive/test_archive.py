"""The archive reads through a connection of its own, so these tests commit what they make."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, models, transaction

from annotation.accounts.joining import accept_invitation
from annotation.models import Coding, Event, Import, Link, Member, Project, Unit
from assay.errors import InputError
from assay_jobs.models import Job
from assay_jobs.running import run_jobs
from assay_site.demo.build import build_study
from evaluation.archive import layout, writing
from evaluation.models import GoldSet, Score
from tests.archives import download, figures_of, restore
from tests.clients import ApiClient
from tests.gold import frozen_gold
from tests.study import make_study

UNITS, CODINGS = "tables/annotation.unit.jsonl", "tables/annotation.coding.jsonl"
PLAIN_INTEGERS = {
    "exposed_units", "frame_size", "look", "number", "places_taken", "pool_position", "position",
    "repetitions", "revision", "rows", "seed", "size", "split_seed", "version",
    "dimensions", "tokens", "words",
}  # fmt: skip


def test_every_model_is_archived_or_knowingly_left_out():
    ours = {model for model in apps.get_models() if model._meta.app_label in ("annotation", "evaluation")}
    assert set(layout.archived_models()) == ours - set(layout.LEFT_OUT)
    for model in layout.archived_models():
        kept = layout.columns_of(model)
        # A reference to an account or a job comes back empty.
        assert all(c.null for c in model._meta.concrete_fields if c not in kept and not c.primary_key)
        for column in kept:
            if isinstance(column, models.IntegerField) and (model, column.name) not in layout.BOUNDS:
                assert column.name in PLAIN_INTEGERS, f"If {column} holds a primary key, list it in BOUNDS."


@pytest.mark.thorough
@pytest.mark.django_db(transaction=True)
def test_the_demo_comes_back_with_the_same_figures():
    build_study()
    original = Project.objects.get()
    client = ApiClient(original.members.get(role="owner").user)
    before = figures_of(client, original.pk)
    archive = download(client, original.pk)
    copy = restore(client, archive).result["project"]
    after = figures_of(client, copy)
    assert [path for path in before if before[path] != after[path]] == []
    assert len(before) > 40
    for model in set(layout.archived_models()) - {Event}:
        restorer = model is Member
        assert layout.rows_of(model, copy).count() == layout.rows_of(model, original.pk).count() + restorer


@pytest.fixture
def small(transactional_db):
    """A study with a sealed gold set and a score, a client of its owner, and its archive."""
    study = make_study()
    client = ApiClient(study.owner.user)
    rows = [{"id": f"u{n}", "coder": c, "tone": str(n % 3 - 1)} for n in range(1, 21) for c in "xy"]
    study.publish()
    study.add_units(20)
    client.post(study.api("imports/codings/"), {"rows": rows})
    run_jobs()
    frozen_gold(study, list(study.project.rounds.all()), test_share=0.5)
    study.add_units(1)
    client.post(
        study.api("runs/"), {"name": "A model", "rows": [{"id": r["id"], "tone": "1"} for r in rows[::2]]}
    )
    run_jobs()
    return study, client, download(client, study.project.pk)


def unpacked(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def packed(entries, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as zipped:
        for name, content in entries.items():
            zipped.writestr(name, content)
    return file.getvalue()


def with_value(entries, table, column, value):
    """The archive with one value of the table's first row changed."""
    place = json.loads(entries[layout.MANIFEST])["tables"][table]["columns"].index(column)
    first, rest = entries[f"tables/{table}.jsonl"].split(b"\n", 1)
    row = json.loads(first)
    row[place] = value
    return packed(entries | {f"tables/{table}.jsonl": json.dumps(row).encode() + b"\n" + rest})


def with_listing(entries, table, **changes):
    manifest = json.loads(entries[layout.MANIFEST])
    manifest["tables"][table] = manifest["tables"].get(table, {}) | changes
    return packed(entries | {layout.MANIFEST: json.dumps(manifest)})


def test_a_restored_study_keeps_its_seal_guards_and_references(small):
    study, client, archive = small
    entries = unpacked(archive)
    assert b'"development"' in entries["tables/evaluation.score.jsonl"]
    assert b'"test"' not in entries["tables/evaluation.score.jsonl"]
    assert study.owner.user.api_tokens.first().digest.encode() not in b"".join(entries.values())

    # A path in an archive is never followed.
    upload = {"path": Score.objects.get().run.file.name, "name": "a.csv", "size": 1, "fingerprint": ""}
    changed = unpacked(with_value(entries, "annotation.import", "file", upload)) | {"../outside": b"x"}
    copy = Project.objects.get(pk=restore(client, packed(changed), name="Copy").result["project"])
    source, round_ = copy.imports.get(), copy.rounds.get()
    assert source.upload.path.startswith(f"projects/{copy.pk}/")
    assert not list(Path(settings.MEDIA_ROOT).parent.rglob("outside"))
    assert (copy.name, source.report["rounds"][0]["id"]) == ("Copy", round_.pk)
    assert round_.sample.frame_last_unit == copy.units.get(key="u20").pk

    old, new = Score.objects.order_by("pk")
    assert new.figure_data == old.figure_data
    assert client.get(f"/api/v1/projects/{copy.pk}/scores/{new.pk}/?part=test").status_code == 403
    for change in (
        lambda: GoldSet.objects.get(project=copy).units.update(is_test=False),
        lambda: Coding.objects.filter(assignment__round=round_).update(counts=False),
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            change()

    assert list(copy.members.filter(role="owner").values_list("name", "user")) == [
        ("owner+", study.owner.user_id)
    ]
    assert copy.members.exclude(user=None).count() == 1
    place = copy.members.get(name="x")
    for _ in range(2):
        client.post(f"/api/v1/projects/{copy.pk}/invitations/", {"place": place.pk})
    first, second = Link.objects.all()
    assert accept_invitation(link=first, user=User(username="newcomer")) == place
    with pytest.raises(InputError, match="taken this place"):
        accept_invitation(link=second, user=User(username="latecomer"))
    assert client.post(f"/api/v1/projects/{copy.pk}/invitations/", {"place": place.pk}).status_code == 400


def test_a_bad_archive_is_refused_and_leaves_nothing(small):
    _, client, archive = small
    entries = unpacked(archive)
    run_file = "files/evaluation.run/file-1"
    refusals = [
        ("not a zip", archive[:-100]),
        ("not a project archive", packed({"texts.csv": "id,text"})),
        ("newer version", packed({layout.MANIFEST: '{"format": 2}'})),
        ("newer version", with_listing(entries, "auth.user", columns=["password"], rows=0)),
        ("newer version", with_listing(entries, "annotation.member", columns=["user_id"])),
        ("cannot be read", packed({layout.MANIFEST: "[" * 100_000})),
        ("unpacks to more", packed(entries | {UNITS: bytes(2**26)})),
        ("packed in another way", packed(entries, zipfile.ZIP_BZIP2)),
        ("fewer rows", with_listing(entries, "annotation.coding", rows=10**7)),
        ("more rows", with_listing(entries, "annotation.coding", rows=39)),
        ("is missing", packed({name: content for name, content in entries.items() if name != run_file})),
        ("cannot be read", packed(entries | {run_file: b"no predictions"})),
        ("unit_id: Input should be less", with_value(entries, "annotation.assignment", "unit_id", 22)),
        ("project_id: Input should be less", with_value(entries, "annotation.unit", "project_id", 2)),
        ("follows from itself", with_value(entries, "evaluation.goldset", "corrects_id", 1)),
        ("role: Input should be", with_value(entries, "annotation.member", "role", "king")),
        ("NUL", with_value(entries, "annotation.unit", "text", "a\0b")),
        ("units repeat", with_value(entries, "annotation.unit", "key", "u2")),
        ("does not fit the codebook", with_value(entries, "annotation.coding", "answers", {"tone": "7"})),
        ("do not match its hash", with_value(entries, "evaluation.goldunit", "stratum", "another")),
    ]

    def stock():
        files = [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]
        return [model._base_manager.count() for model in layout.archived_models()], sorted(files)

    before = stock()
    for cause, content in refusals:
        assert cause in restore(client, content).error
        assert stock() == before, cause


def test_an_archive_is_of_one_moment_and_a_repeated_restore_makes_one_project(small, monkeypatch):
    study, client, _ = small
    unfinished = Import.objects.create(project=study.project, kind="units")
    Unit.objects.create(project=study.project, key="hidden", source=unfinished)

    def write_meanwhile(*_):
        study.add_round([(study.add_units(1)[0], study.coders[0], {"tone": "1"})])

    monkeypatch.setattr(writing, "report_progress", write_meanwhile)
    archive = download(client, study.project.pk)
    assert [unpacked(archive)[name].count(b"\n") for name in (UNITS, CODINGS)] == [21, 40]
    job = restore(client, archive)
    Job.objects.filter(pk=job.pk).update(status="queued")
    assert run_jobs()[0].result == job.result
    assert Unit.objects.filter(project=job.result["project"]).count() == 21
