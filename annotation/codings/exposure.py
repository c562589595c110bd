"""Whether a coder has had sight of other answers to a unit, so that theirs is no longer independent."""

from django.db import connection
from django.db.models import Exists, OuterRef, Q

from annotation.access import Can
from annotation.models import Assignment, Round, RoundCoder
from annotation.sql import run

# A unit that will come back as a retest can be corrected until the coder is this many units on.
CORRECTION_WINDOW = 5
# The log's action for a member who could read all answers until then.
STEPPED_DOWN = "stepped_down"

# The units that the team discussed, that the coder had feedback on or gave the right answer to, and those
# with others' answers that they could read as a researcher before they joined this round, even if they are
# none now. CROSS JOIN makes SQLite start at the log, where most coders have no such line. With
# state = 'done', PostgreSQL would look for one unit among all that the coder has done.
_EXPOSED = """
SELECT unit_id FROM annotation_discussion d JOIN annotation_round r ON r.id = d.round_id
WHERE r.project_id = %(project)s {only}
UNION ALL
SELECT unit_id FROM annotation_assignment a JOIN annotation_round r ON r.id = a.round_id
WHERE r.project_id = %(project)s {only} {own} AND a.state NOT IN ('waiting', 'released') AND (
    a.coder_id = %(coder)s
    AND (r.purpose = 'training' OR r.feedback_released_at IS NOT NULL OR a.kind = 'reference')
    OR %(researcher)s AND a.coder_id <> %(coder)s AND r.id <> %(round)s AND EXISTS (
        SELECT 1 FROM annotation_coding c WHERE c.assignment_id = a.id AND c.saved_at < %(joined)s
    )
)
UNION ALL
SELECT unit_id FROM annotation_event e CROSS JOIN annotation_round r CROSS JOIN annotation_assignment a
WHERE e.member_id = %(coder)s AND e.action = %(stepped_down)s AND NOT %(retest)s
AND r.project_id = e.project_id AND a.round_id = r.id {only} AND a.coder_id <> %(coder)s AND EXISTS (
    SELECT 1 FROM annotation_coding c
    WHERE c.assignment_id = a.id AND c.saved_at < e.at AND c.saved_at < %(joined)s
)
"""


def exposed_units(part: RoundCoder, kind: str = Assignment.Kind.REGULAR, only: int | None = None) -> set[int]:
    if part.round.purpose == Round.Purpose.AUDIT:
        # An auditor is mostly a researcher, and dropping the units they had met would bias the audit.
        return set()
    # A retest compares a coder with themselves, which a researcher working alone needs most.
    is_retest = kind == Assignment.Kind.RETEST
    values = {
        "project": part.round.project_id,
        "round": part.round_id,
        "coder": part.member_id,
        "retest": is_retest,
        "researcher": Can.SEE_ANSWERS.allows(part.member) and not is_retest,
        "stepped_down": STEPPED_DOWN,
        "joined": connection.ops.adapt_datetimefield_value(part.joined_at),
        "unit": only,
    }
    # It changes no result, but without it the database reads every coder's turns.
    own = "" if only or values["researcher"] else "AND a.coder_id = %(coder)s"
    sql = _EXPOSED.format(only="AND unit_id = %(unit)s" if only else "", own=own)
    return {unit for (unit,) in run(sql, values)}


def due_for_retest(part: RoundCoder) -> Q:
    """Matches the coder's assignments that they may not look at again."""
    retests = Assignment.objects.filter(
        unit=OuterRef("unit"),
        coder=part.member_id,
        kind=Assignment.Kind.RETEST,
        pk__gt=OuterRef("pk"),
        round__in=Round.objects.all(),
    ).exclude(state=Assignment.State.RELEASED)
    done = part.round.assignments.filter(coder=part.member_id, state=Assignment.State.DONE)
    moved_on = done.filter(position__gt=OuterRef("position") + CORRECTION_WINDOW)
    return Q(Exists(retests.exclude(round=part.round_id))) | Q(Exists(retests), Exists(moved_on))
