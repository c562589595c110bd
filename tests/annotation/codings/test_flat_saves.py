"""The database does no more for a save deep in a large round than for one in a small round."""

from contextlib import contextmanager

from django.db import connection

from annotation.bulk import CHUNK_ROWS
from tests.coding import Desk, open_round

SAVES = 15
ROWS_READ = """
SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
WHERE oid = 'annotation_assignment'::regclass
OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = 'annotation_assignment'::regclass)
"""


@contextmanager
def database_work():
    """Yields a list that sums to SQLite's steps, or to the assignments that PostgreSQL read."""
    work = []
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(lambda: work.append(1), 10)
        yield work
        connection.connection.set_progress_handler(None, 0)
        return
    work.append(-connection.connection.execute(ROWS_READ).fetchone()[0])
    yield work
    work.append(connection.connection.execute(ROWS_READ).fetchone()[0])


def work_for_saves(study, units, done):
    coder = study.coders[0]
    round_ = open_round(study, units)
    # The last ones: within a test's transaction, PostgreSQL would step over the first ones' old rows.
    round_.assignments.filter(coder=coder, position__gte=units - done).update(state="done")
    desk = Desk(round_, coder)
    unit = desk.next()
    with database_work() as work:
        for _ in range(SAVES):
            unit = desk.save(unit)["units"][0]
    return sum(work)


def test_saves_cost_the_same_at_any_size_and_place(study):
    small = work_for_saves(study, 2 * SAVES, done=0)
    assert 0 < work_for_saves(study, CHUNK_ROWS // 2, done=CHUNK_ROWS // 5) < 3 * small
