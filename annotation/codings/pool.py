"""Taking places in a first-come round. The caller is within `locked_part`."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.codings.exposure import exposed_units
from annotation.codings.public_ids import new_public_id
from annotation.models import Assignment, RoundCoder

HOLD = timedelta(minutes=30)
# Few, so that at the end of a round little is held by people who walked away.
PLACES_HELD = 3

State = Assignment.State


def hold_places(part: RoundCoder) -> bool:
    """Renew the coder's holds and fill them up. False where the pool had too few for them."""
    now = timezone.now()
    turns = part.round.assignments
    held = turns.filter(coder=part.member_id, state=State.WAITING, held_until__isnull=False)
    wanted = PLACES_HELD - held.update(held_until=now + HOLD)
    if wanted <= 0:
        return True
    pool = turns.filter(coder=None, state=State.WAITING, position__gte=part.pool_position)
    # Without the coder in the order, PostgreSQL sorts the whole pool and does not follow the index.
    pool = pool.order_by("coder_id", "position")
    while wanted and (place := _not_theirs(pool, part).first()):
        part.pool_position = place.position
        pool = pool.filter(position__gt=place.position)
        if not exposed_units(part, only=place.unit_id):
            _take(part, place)
            wanted -= 1
    while wanted and (place := _may_inherit(part).filter(held_until__lt=now).first()):
        _take(part, place)
        wanted -= 1
    part.save(update_fields=["places_taken", "pool_position"])
    return not wanted


def held_by_others(part: RoundCoder) -> QuerySet[Assignment]:
    others = part.round.coders.exclude(pk=part.pk).values("member")
    return part.round.assignments.filter(coder__in=others, state=State.WAITING, held_until__isnull=False)


def may_yet_get_places(part: RoundCoder) -> bool:
    return _may_inherit(part).exists()


def _may_inherit(part: RoundCoder) -> QuerySet[Assignment]:
    held = _not_theirs(held_by_others(part), part)
    return held.exclude(unit__in=exposed_units(part).intersection(held.values_list("unit", flat=True)))


def _not_theirs(places: QuerySet[Assignment], part: RoundCoder) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(round=part.round_id, unit=OuterRef("unit"), coder=part.member_id)
    return places.exclude(Exists(own.exclude(state=State.RELEASED)))


def _take(part: RoundCoder, place: Assignment) -> None:
    hold = {"state": State.WAITING, "position": part.places_taken, "held_until": timezone.now() + HOLD}
    part.places_taken += 1
    public_id = new_public_id(part.round_id, part.member_id)
    same = Assignment.objects.filter(pk=place.pk)
    lost_before = part.round.assignments.filter(unit=place.unit_id, coder=part.member_id, kind=place.kind)
    if place.coder_id:
        # The row stays, so that an answer which still arrives is kept as late.
        same.update(state=State.RELEASED, held_until=None)
        # While they held the unit they passed over its other places.
        part.round.coders.filter(member=place.coder_id).update(pool_position=0)
        if not lost_before.update(**hold):
            part.round.assignments.create(
                unit_id=place.unit_id, coder=part.member, public_id=public_id, **hold
            )
    elif lost_before.update(**hold):
        same.delete()
    else:
        same.update(coder=part.member_id, public_id=public_id, **hold)
