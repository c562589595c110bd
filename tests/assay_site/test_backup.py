import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from zipfile import ZipFile

import pytest

from tests.servers import installation, wait_until


def project_names(site):
    return {
        project["name"] for project in site.api.get("projects/?limit=1000").raise_for_status().json()["items"]
    }


def create_projects(site, acknowledged, stop):
    while not stop.wait(0.05) and len(acknowledged) < 500:
        name = f"Study {len(acknowledged)}"
        site.api.post("projects/", json={"name": name}).raise_for_status()
        acknowledged.append(name)


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """A backup taken during writes: its path, the projects saved before it began, and a token."""
    folder = tmp_path_factory.mktemp("original")
    with installation(folder) as site, ThreadPoolExecutor() as pool:
        site.start()
        (site.data / "files" / "uploads").mkdir(parents=True)
        (site.data / "files" / "uploads" / "texts.csv").write_text("id,text\n")
        acknowledged, stop = [], threading.Event()
        writer = pool.submit(create_projects, site, acknowledged, stop)
        try:
            before = set(wait_until(lambda: acknowledged, "a first project"))
            with ZipFile(folder / "backup.zip", "w") as older:
                older.writestr("assay-backup.json", "an older backup, to be replaced")
            site.command("backup", folder / "backup.zip")
        finally:
            stop.set()
        writer.result()
        refused = site.command("restore", folder / "backup.zip", check=False)
        assert (refused.returncode, "in use" in refused.stderr) == (2, True)
        return folder / "backup.zip", before, site.token


def test_a_backup_replaces_another_installation_whose_state_is_kept(backup, tmp_path):
    path, projects, token = backup
    with installation(tmp_path) as site:
        site.command("token", "replaced", "--create-admin")
        site.command("restore", path)
        site.token = token
        site.start()
        restored = project_names(site)
        assert projects <= restored == {f"Study {number}" for number in range(len(restored))}
        assert site.api.post("projects/", json={"name": "New"}).is_success
        assert (site.data / "files" / "uploads" / "texts.csv").read_text() == "id,text\n"
        site.stop()

        [previous] = (site.data / "backups").iterdir()
        site.command("restore", previous)
        site.command("token", "replaced")
        assert not (site.data / "files" / "uploads").exists()


def cut_short(source, target):
    target.write_bytes(source.read_bytes()[:-500])


def from_the_future(source, target):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        manifest = json.loads(old.read("assay-backup.json"))
        manifest["migrations"].append(["annotation", "9999_future"])
        new.writestr("assay-backup.json", json.dumps(manifest))


@pytest.mark.parametrize(("spoil", "message"), [(cut_short, "damaged"), (from_the_future, "newer version")])
def test_an_unusable_backup_is_refused(backup, tmp_path, spoil, message):
    spoil(backup[0], tmp_path / "spoiled.zip")
    with installation(tmp_path) as site:
        result = site.command("restore", tmp_path / "spoiled.zip", check=False)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_a_restore_that_the_database_refuses_changes_nothing(backup, tmp_path):
    with ZipFile(backup[0]) as old, ZipFile(tmp_path / "spoiled.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, "a format from the future" if name == "database" else old.read(name))
    with installation(tmp_path) as site:
        site.command("token", "kept", "--create-admin")
        result = site.command("restore", tmp_path / "spoiled.zip", check=False)
        assert (result.returncode, "nothing was changed" in result.stderr) == (2, True)
        site.command("token", "kept")


def test_a_mistyped_data_folder_gives_no_empty_backup(tmp_path):
    with installation(tmp_path) as site:
        result = site.command("backup", tmp_path / "backup.zip", check=False)
    assert (result.returncode, (tmp_path / "backup.zip").exists()) == (2, False)


def test_a_backup_does_not_overwrite_another_kind_of_file(tmp_path):
    texts = tmp_path / "texts.csv"
    texts.write_text("id,text\n")
    with ZipFile(archive := tmp_path / "study.zip", "w") as written:
        written.writestr("assay-archive.json", "{}")
    with installation(tmp_path) as site:
        site.command("token", "admin", "--create-admin")
        for other in (texts, archive):
            before = other.read_bytes()
            assert site.command("backup", other, check=False).returncode == 2
            assert other.read_bytes() == before


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def test_an_upgrade_copies_sqlite_first_and_a_newer_database_is_refused(tmp_path):
    with installation(tmp_path, DATABASE_URL="") as site:
        database = site.data / "assay.sqlite3"
        site.command("token", "admin", "--create-admin")
        assert query(database, "SELECT name FROM sqlite_master WHERE type = 'trigger'")
        query(database, "DROP TABLE django_session")
        query(database, "DELETE FROM django_migrations WHERE app = 'sessions'")

        site.command("token", "admin")
        [copy] = (site.data / "backups").iterdir()
        sessions = "SELECT count(*) FROM sqlite_master WHERE name = 'django_session'"
        assert (query(copy, sessions), query(database, sessions)) == ([(0,)], [(1,)])
        assert query(copy, "SELECT username FROM auth_user") == [("admin",)]

        query(database, "INSERT INTO django_migrations VALUES (NULL, 'annotation', '9999_future', '')")
        result = site.command("serve", "--port", "0", check=False)
        assert (result.returncode, "newer version of Assay" in result.stderr) == (2, True)
