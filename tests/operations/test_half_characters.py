"""Half of a character, as a cut emoji leaves it, is valid JSON but cannot be written to any file."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from annotation.models import Coding
from assay_site import data_folder
from tests.coding import YES, Desk, open_round
from tests.servers import Installation
from tests.stored.store import FOLDER

CUT, WHOLE = "cut \ud83d", "whole \U0001f600, and \\ud83d as text"


@pytest.mark.parametrize(
    ("note", "cause"), [(CUT, "half of a character"), ("a\0b", "NUL")], ids=["cut", "NUL"]
)
def test_a_note_that_cannot_be_stored_is_refused(study, note, cause):
    desk = Desk(open_round(study), study.coders[0])
    unit = desk.next()
    refusal = desk.send(unit, YES | {"note": note})
    assert (refusal.status_code, cause in refusal.json()["detail"]) == (400, True)
    desk.save(unit, YES | {"note": WHOLE})
    assert Coding.objects.get().answers["note"] == WHOLE


@pytest.mark.parametrize("parameters", [{"stop": [CUT]}, {CUT: 1}], ids=["value", "key"])
def test_such_parameters_of_a_run_are_refused(study, api, parameters):
    study.publish()
    body = {"rows": [{"id": "u1", "tone": "1"}], "parameters": parameters}
    refusal = api(study.modeller).post(study.api("runs/"), body)
    assert (refusal.status_code, "half of a character" in refusal.json()["detail"]) == (400, True)


@pytest.mark.thorough
def test_the_upgrade_mends_those_that_were_stored(tmp_path):
    cells = {"annotation_coding": "answers", "evaluation_run": "parameters"}
    old = data_folder.create(tmp_path / "data") / data_folder.DATABASE
    with zipfile.ZipFile(FOLDER / "0.1.0/backup.zip") as backup:
        old.write_bytes(backup.read("database"))
    with closing(sqlite3.connect(old, autocommit=True)) as database:
        for (guard,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {guard}")
        for table, column in cells.items():
            for pk, note in ((1, CUT + WHOLE), (2, WHOLE)):
                database.execute(
                    f"UPDATE {table} SET {column} = ? WHERE id = ?", [json.dumps({"note": note}), pk]
                )
        Installation(tmp_path, {"DATABASE_URL": ""}).command("token", "researcher")
        for table, column in cells.items():
            rows = database.execute(f"SELECT {column} FROM {table} WHERE id <= 2 ORDER BY id")
            assert [json.loads(cell) for (cell,) in rows] == [{"note": f"cut \ufffd{WHOLE}"}, {"note": WHOLE}]
