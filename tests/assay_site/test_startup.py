import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from assay_site import data_folder, static_files
from tests.servers import ROOT, installation

HEAVY = {"altair", "numpy", "pandas", "pyarrow", "scipy"}


def modules_loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())


def test_the_command_starts_without_django_or_the_numerical_libraries():
    assert not modules_loaded_by("import assay_site.cli") & {"django", *HEAVY}


def test_web_and_worker_start_without_the_numerical_libraries():
    code = (
        "import django; django.setup(); import assay_site.urls, assay_jobs.worker; "
        "assay_jobs.registry.all_tasks()"
    )
    assert not modules_loaded_by(code) & HEAVY


def test_processes_that_start_together_share_one_key_and_one_migration(tmp_path):
    with installation(tmp_path) as site, ThreadPoolExecutor() as pool:
        results = pool.map(lambda name: site.command("token", name, "--create-admin"), ["admin-1", "admin-2"])
        assert len({result.stdout for result in results}) == 2
        assert (site.data / data_folder.SECRET_KEY).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"ASSAY_URL": "assay.example"}, "ASSAY_URL must be"),
        ({"DATABASE_URL": ""}, "database is damaged"),
    ],
)
def test_an_installation_that_cannot_start_says_why(tmp_path, environment, message):
    with installation(tmp_path, **environment) as site:
        (data_folder.create(site.data) / data_folder.DATABASE).write_text("not a database" * 100)
        result = site.command("serve", "--port", "0", check=False)
    assert (result.returncode, result.stderr.count("\n"), message in result.stderr) == (2, 1, True)


def test_the_static_prefix_follows_the_files(tmp_path, monkeypatch):
    static = tmp_path / "some_app" / "static"
    static.mkdir(parents=True)
    (static.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    prefixes = []
    for text in ("old", "new", "old"):
        (static / "site.css").write_text(text)
        prefixes.append(static_files.fingerprint("some_app"))
    assert prefixes[0] == prefixes[2] != prefixes[1]


def test_an_old_database_program_is_not_called_damage(tmp_path):
    old_sqlite = "import sqlite3.dbapi2 as s; s.sqlite_version_info = (3, 34, 1); import assay_site.cli"
    command = [sys.executable, "-c", f"{old_sqlite}; assay_site.cli.main()", "token", "admin"]
    with installation(tmp_path, DATABASE_URL="") as site:
        result = subprocess.run(command, env=site.environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert "or later is required (found 3.34.1). Upgrade it" in result.stderr
