"""A disk that is really full: a small tmpfs, which holds the database, the uploads and temporary files."""

import os
import sqlite3
import subprocess
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from assay_jobs.faults import DISK_FULL
from benchmarks.fault_users import Record, Researcher
from tests.servers import Installation, wait_until
from tests.services import Postgres

pytestmark = [pytest.mark.thorough, pytest.mark.skipif(os.geteuid(), reason="Mounting a tmpfs needs root.")]


class Disk:
    def __init__(self, folder):
        self.folder, self.filler = folder, folder / "filler"

    def fill(self, leave=0):
        with suppress(OSError), self.filler.open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))
        os.truncate(self.filler, self.filler.stat().st_size - leave)

    def free(self):
        self.filler.unlink()


@pytest.fixture
def disk():
    # Not under pytest's folder, which PostgreSQL's user may not enter.
    with TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", folder], check=True)
        yield Disk(Path(folder))
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, disk, tmp_path):
    environment = {"ASSAY_DATA": str(disk.folder / "data"), "TMPDIR": str(disk.folder), "REDIS_URL": ""}
    with ExitStack() as stack:
        url = ""
        if request.param == "postgresql":
            (disk.folder / "postgres").mkdir()
            postgres = Postgres(disk.folder / "postgres")
            postgres.start()
            stack.callback(postgres.stop)
            url = postgres.url
        site = Installation(tmp_path, environment | {"DATABASE_URL": url, "ASSAY_JOB_LEASE_SECONDS": "5"})
        stack.callback(site.stop)
        site.start()
        yield site


def texts(count, prefix):
    return {"file": ("texts.csv", "id,text\n" + "".join(f"{prefix}{n},Text {n}\n" for n in range(count)))}


def test_a_full_disk_is_named_and_damages_nothing(site, disk):
    researcher = Researcher(site.api, Record())
    site.api.base_url = site.url
    project = researcher.new_project()
    researcher.import_texts(project)
    me = researcher.ask("GET", f"{project}members/")["items"][0]["id"]
    researcher.ask("POST", f"{project}rounds/", json={"units": 2000, "coders": [me]})
    queue, acknowledged = researcher.ask("POST", f"{project}rounds/1/work/")["queue"], []

    def save():
        coding = {"assignment": queue[0], "answers": {"tone": "a"}, "comment": os.urandom(5000).hex()}
        answer = site.api.post(f"{project}rounds/1/work/codings/", json=coding)
        if answer.is_success:
            acknowledged.append(coding["comment"])
            queue[:] = answer.json()["queue"]
        return answer

    def refused(answer):
        return (answer.status_code, answer.json()) == (507, {"detail": DISK_FULL})

    def finished(answer):
        url = answer.json()["job"]["url"]
        return wait_until(lambda: (job := site.api.get(url).json())["finished_at"] and job, "the job")

    # The upload fits beside the reserve of 30 MB, and its rows do not.
    disk.fill(leave=45 * 2**20)
    job = finished(site.api.post(f"{project}imports/units/", files=texts(200_000, "late")))
    assert (job["status"], job["error"]) == ("failed", DISK_FULL)
    assert save().is_success

    disk.fill()
    assert refused(next(answer for answer in (save() for _ in range(1900)) if not answer.is_success))
    for count in (1000, 300_000):  # the server holds a small body in memory, and a large one on disk
        disk.fill()
        assert refused(site.api.post(f"{project}imports/units/", files=texts(count, "more")))
    assert site.api.get(f"{project}units/?search=late").json()["items"] == []
    backup = site.command("backup", str(disk.folder / "backup.zip"), check=False)
    assert (backup.returncode, "Traceback" in backup.stderr) == (2, False), backup.stderr
    assert not list(disk.folder.glob("*.zip"))

    disk.free()
    assert save().is_success
    job = finished(site.api.post(f"{project}imports/units/", files=texts(200_000, "late")))
    assert job["result"]["new_units"] == 200_000
    researcher.ask("POST", f"{project}rounds/1/close/")
    stored = researcher.table(f"{project}exports/codings/?revisions=true")
    assert sorted(row["comment"] for row in stored) == sorted(acknowledged)
    if not site.environment["DATABASE_URL"]:
        with closing(sqlite3.connect(disk.folder / "data/assay.sqlite3")) as database:
            assert list(database.execute("PRAGMA integrity_check")) == [("ok",)]
