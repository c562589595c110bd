"""Each coder's time for a unit, and their last save. The worker stores the sums of a large round so far."""

from datetime import datetime

from django.db.models import Count, Max, QuerySet, Sum

from annotation.models import Coding, Round, StoredFigures
from annotation.rounds.remarks import remarked_in
from assay.figures import Figures

_STORED_AS, _FORMAT = " pace", "pace-1"


class Pace(Figures):
    seconds: float
    timed: int
    last_saved_at: datetime

    @property
    def seconds_per_unit(self) -> float | None:
        return self.seconds / self.timed if self.timed else None

    def plus(self, other: Pace, sign: int) -> Pace:
        return Pace(
            seconds=self.seconds + sign * other.seconds,
            timed=self.timed + sign * other.timed,
            last_saved_at=max(self.last_saved_at, other.last_saved_at),
        )


class _Sums(Figures):
    """Of all codings up to an id, since one that counts today may not tomorrow."""

    up_to: int = 0
    coders: dict[int, Pace] = {}


def paces(round_: Round) -> dict[int, Pace]:
    """By coder. The time is that of the codings which count."""
    row = round_.stored_figures.filter(variable=_STORED_AS, stamp=_FORMAT).first()
    stored = _Sums.model_validate_json(row.content) if row else _Sums()
    # Read first, so that each of these is also among the codings that are added.
    set_aside = _sums(Coding.objects.filter(remarked_in(round_.assignments.all()), counts=False))
    newer = _sums(Coding.objects.filter(assignment__round=round_, pk__gt=stored.up_to))
    found = dict(stored.coders)
    for sums, sign in ((newer, 1), (set_aside, -1)):
        for coder, pace in sums.items():
            found[coder] = found[coder].plus(pace, sign) if coder in found else pace
    return found


def store_paces(round_: Round, up_to: int) -> None:
    """No save with an id up to this one may still be on its way."""
    sums = _Sums(up_to=up_to, coders=_sums(Coding.objects.filter(assignment__round=round_, pk__lte=up_to)))
    content = {"stamp": _FORMAT, "content": sums.model_dump_json()}
    StoredFigures.objects.update_or_create(round=round_, variable=_STORED_AS, defaults=content)


def _sums(codings: QuerySet[Coding]) -> dict[int, Pace]:
    rows = codings.values_list("assignment__coder").annotate(
        seconds=Sum("active_seconds", default=0.0), timed=Count("active_seconds"), last=Max("saved_at")
    )
    return {coder: Pace(seconds=total, timed=timed, last_saved_at=last) for coder, total, timed, last in rows}
