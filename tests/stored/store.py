"""Stores the demo study as this version writes it: `python -m tests.stored.store NAME`.

Add a folder when a release changes the tables or the archive. Never rewrite an existing one.
"""

import json
import lzma
import sys
import tempfile
from pathlib import Path

from tests.demo import running_demo
from tests.figures import figures_from
from tests.servers import Installation, wait_until

FOLDER = Path(__file__).parent


def sign_in(site, user):
    site.token = site.command("token", user).stdout.strip()


def finished(site, accepted):
    def result():
        job = site.api.get(site.url + accepted.raise_for_status().json()["job"]["url"]).json()
        assert job["status"] != "failed", job["error"]
        return job["result"]

    return wait_until(result, "a job")


def served_figures(site, project_id):
    def get(path):
        def ready():
            response = site.api.get(f"projects/{project_id}/{path}").raise_for_status()
            return response.status_code == 200 and response

        response = wait_until(ready, path)
        return response.json() if "json" in response.headers["content-type"] else response.text

    return figures_from(get)


def store(target):
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "ASSAY_DATA": f"{scratch}/demo",
            "ASSAY_SECRET_KEY": "the key of a test study, which is no secret",
        }
        site = Installation(Path(scratch), settings | {"DATABASE_URL": "", "REDIS_URL": ""})
        with running_demo(site):
            sign_in(site, "researcher")
            (target / "figures.json.xz").write_bytes(
                lzma.compress(json.dumps(served_figures(site, 1)).encode())
            )
            site.command("backup", target / "backup.zip")
            archive = finished(site, site.api.post("projects/1/archives/"))
            (target / "archive.zip").write_bytes(site.api.get(site.url + archive["url"]).content)


if __name__ == "__main__":
    store(FOLDER / sys.argv[1])
