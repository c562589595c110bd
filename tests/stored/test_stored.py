"""What each release stored opens, whole, in this version."""

import json
import lzma

import pytest

from tests.servers import Installation, installation
from tests.stored.store import FOLDER, finished, served_figures, sign_in

pytestmark = pytest.mark.thorough

RELEASES = sorted(path.parent for path in FOLDER.glob("*/backup.zip"))
each_release = pytest.mark.parametrize("stored", RELEASES, ids=lambda path: path.name)
REWORDED = {
    "Every unit of the corpus had the same chance to be drawn.": (
        "All eligible units had the same chance to be drawn."
    ),
}


def changes(old, new, path=""):
    """Where `new` has lost or changed something. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from changes(value, new.get(key, "absent"), f"{path}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from changes(*pair, f"{path}/{place}")
    elif isinstance(old, str) and old in REWORDED:
        yield from changes(REWORDED[old], new, path)
    # Figures that are computed on request differ in their last digits between processors.
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{path}: {old!r:.80} became {new!r:.80}"


def assert_same_figures(stored, site, project_id):
    figures = json.loads(lzma.decompress((stored / "figures.json.xz").read_bytes()))
    assert len(figures) > 40
    assert list(changes(figures, served_figures(site, project_id))) == []


@each_release
def test_a_backup_restores_and_migrates(stored, tmp_path):
    site = Installation(tmp_path, {"DATABASE_URL": "", "REDIS_URL": ""})
    site.command("restore", stored / "backup.zip")
    try:
        site.start()
        sign_in(site, "researcher")
        assert_same_figures(stored, site, 1)
    finally:
        site.stop()


@each_release
def test_an_archive_restores_on_either_database(stored, tmp_path):
    with installation(tmp_path) as site:
        site.start()
        restored = finished(
            site, site.api.post("restores/", files={"file": (stored / "archive.zip").read_bytes()})
        )
        assert_same_figures(stored, site, restored["project"])
