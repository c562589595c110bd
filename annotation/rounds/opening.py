"""Opening, closing and deleting a round."""

from collections.abc import Iterable, Sequence
from itertools import count
from random import Random

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.codebooks.versions import version_numbered
from annotation.codings.exposure import exposed_units
from annotation.finding import find_round, find_sample
from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Assignment, Coding, Import, Member, Project, Round, RoundCoder, Sample
from annotation.reliability.stored import request_refresh
from annotation.rounds.clashes import countable_units, refuse_practice_on_busy_units
from annotation.rounds.hiding import Hiding
from annotation.rounds.options import NewRound
from annotation.rounds.reference import appoint_reference
from annotation.rounds.spread import Turn, pool_order, shuffled, spread, with_own_retests
from annotation.rounds.staffing import all_coders, hand_on, may_code, members_who_code
from annotation.rounds.turns import insert_turns, lock_open_round, lock_round
from annotation.samples.deletion import is_unused, record_deletion
from annotation.samples.design import SampleDesign
from annotation.samples.log import record_draw
from assay.errors import InputError
from assay.inputs import seed_or_new

MAX_ASSIGNMENTS = 400_000

Kind = Assignment.Kind


def open_round(*, member: Member, options: NewRound) -> Round:
    hiding = Hiding(member.project)
    try:
        round_ = _write(member, options, hiding.source)
    except InputError:
        hiding.discard()
        raise
    with transaction.atomic():
        lock_project(member.project_id)
        if hiding.reveal():
            if round_.sample.source_id == hiding.source.pk:
                record_draw(member, round_.sample)
            return _announce(member, round_.pk)
    # The project changed meanwhile. In one transaction it cannot, though SQLite's other writers wait.
    hiding.discard()
    with transaction.atomic():
        lock_project(member.project_id)
        return _announce(member, _write(member, options, None).pk)


def _announce(member: Member, round_id: int) -> Round:
    round_ = Round.objects.get(pk=round_id)
    names = round_.coders.filter(is_reference=False).order_by("pk").values_list("member__name", flat=True)
    record(member, "round_opened", f"Opened “{round_.name}” for {', '.join(names)}.")
    return round_


def _write(member: Member, options: NewRound, source: Import | None) -> Round:
    project = member.project
    earlier = find_round(project, options.retest_of) if options.retest_of else None
    coders = _coders(project, options, earlier)
    round_ = _create(member, options, earlier, source)
    parts = [RoundCoder.objects.create(round=round_, member=coder) for coder in coders]
    units = [] if options.purpose == Round.Purpose.RETEST else _units_to_code(round_.sample)
    known = _known_units(round_, options.known_sample)
    refuse_practice_on_busy_units(round_, units if round_.is_training else known)
    countable = units if round_.is_training else countable_units(round_, units)
    round_.exposed_units = len(units) - len(countable) + _assign(round_, options, parts, countable, known)
    round_.save(update_fields=["exposed_units"])
    if earlier and not round_.assignments.filter(kind=Kind.RETEST).exists():
        raise InputError(
            f"No coder has a unit in “{earlier.name}” to code again. A retest needs units that they coded, "
            "that they had no feedback on, and that are not in this round anyway."
        )
    if options.reference or known or round_.is_training:
        reference = members_who_code(project, [options.reference or member.pk])[0]
        appoint_reference(round_, reference, known or countable)
    return round_


def _coders(project: Project, options: NewRound, earlier: Round | None) -> list[Member]:
    if options.coders is not None:
        coders = members_who_code(project, options.coders)
    elif earlier and options.purpose == Round.Purpose.RETEST:
        parts = earlier.coders.filter(is_reference=False)
        coders = list(may_code(project).filter(round_parts__in=parts))
    else:
        coders = list(all_coders(project))
    if not coders:
        raise InputError("A round needs at least one coder. Choose some, or invite them on the People page.")
    return coders


def _create(member: Member, options: NewRound, earlier: Round | None, source: Import | None) -> Round:
    project = member.project
    name = options.name or _next_name(project, options.purpose)
    seed = seed_or_new(options.seed)
    if earlier and options.purpose == Round.Purpose.RETEST:
        sample, version = earlier.sample, earlier.codebook_version
    else:
        version = version_numbered(project, options.codebook_version)
        sample = (
            find_sample(project, options.sample)
            if options.sample
            else _draw(member, options, name, seed, source)
        )
    if earlier and earlier.codebook_version_id != version.pk:
        raise InputError(
            f"“{earlier.name}” used version {earlier.codebook_version.number} of the codebook. A retest "
            "needs the same version, or a changed rule would look like a changed coder."
        )
    if earlier:
        refuse_missing_texts(earlier.sample)
    gate = find_round(project, options.gate) if options.gate else None
    if gate and gate.pass_mark is None:
        raise InputError(f"“{gate.name}” has no pass mark, so nobody could pass it.")
    return Round.objects.create(
        project=project,
        source=source,
        name=name,
        purpose=options.purpose,
        sample=sample,
        codebook_version=version,
        design=options.design.model_dump(exclude_none=True),
        seed=seed,
        retest_of=earlier,
        pass_mark=options.pass_mark,
        gate=gate,
    )


def _next_name(project: Project, purpose: Round.Purpose) -> str:
    taken = set(project.rounds.values_list("name", flat=True))
    names = (f"{purpose.label} round {n}" for n in count(project.rounds.filter(purpose=purpose).count() + 1))
    return next(name for name in names if name not in taken)


def _draw(member: Member, options: NewRound, name: str, seed: int, source: Import | None) -> Sample:
    from annotation.samples.draw import draw_sample

    size = None if options.units == "all" else options.units
    design = SampleDesign(
        design="random" if size else "census",
        size=size,
        name=name,
        seed=seed,
        for_training=options.purpose == Round.Purpose.TRAINING,
    )
    sample = draw_sample(member=member, design=design, source=source)
    sample.options["drawn_with_round"] = True
    sample.save(update_fields=["options"])
    return sample


def refuse_missing_texts(sample: Sample) -> None:
    if bare := sample.units.filter(unit__text=None).values_list("unit__key", flat=True).first():
        raise InputError(f"Unit “{bare}” has no text, so nobody can code it. Import the texts first.")


def _units_to_code(sample: Sample) -> list[int]:
    """The sample's units, without those coded or being coded under the samples that it enlarges."""
    refuse_missing_texts(sample)
    smaller = []
    link = sample
    while link.enlarges:
        link = link.enlarges
        smaller.append(link)
    covered = Assignment.objects.filter(
        Q(codings__counts=True) | Q(state=Assignment.State.WAITING, round__closed_at=None),
        round__in=Round.objects.filter(sample__in=smaller).exclude(purpose=Round.Purpose.TRAINING),
        kind=Kind.REGULAR,
    )
    units = sample.units.exclude(unit__in=covered.values("unit")).order_by("unit_id")
    if ids := list(units.values_list("unit_id", flat=True)):
        return ids
    raise InputError(f"“{sample.name}” has no units left to code.")


def _known_units(round_: Round, sample_id: int | None) -> list[int]:
    if sample_id is None:
        return []
    sample = find_sample(round_.project, sample_id)
    refuse_missing_texts(sample)
    apart = sample.units.exclude(unit__in=round_.sample.units.values("unit")).order_by("unit_id")
    if ids := list(apart.values_list("unit_id", flat=True)):
        return ids
    raise InputError(f"All of “{sample.name}” is in the round already. Known-answer units must be others.")


def _assign(
    round_: Round, options: NewRound, parts: Sequence[RoundCoder], units: Sequence[int], known: Sequence[int]
) -> int:
    """Returns the number of units that some coder has had sight of other answers to."""
    design, rng = options.design, Random(round_.seed)
    shared = len(units) if design.kind == "all" else min(design.shared_units or 0, len(units))
    size = (shared + len(known)) * len(parts) + (len(units) - shared) * (design.coders_per_unit or 1)
    if size > MAX_ASSIGNMENTS:
        raise InputError(
            f"This round would have {size:,} assignments, and the limit is {MAX_ASSIGNMENTS:,}. "
            "Draw a smaller sample, or give each unit fewer coders."
        )
    own = spread(design, units, [part.member_id for part in parts], rng)
    placed: dict[int | None, Iterable[tuple[int, Turn]]] = {}
    if round_.is_first_come:
        placed[None] = enumerate(pool_order(units, design.coders_per_unit or 1, rng))
    exposed: set[int] = set()
    spare: list[Turn] = []
    for part in parts:
        turns, seen = own[part.member_id], exposed_units(part)
        if units and seen.issuperset(units):
            raise InputError(
                f"{part.member.name} has had sight of others' answers to all these units, through feedback, "
                "discussion or as a researcher, so none of their codings would count. Choose other units."
            )
        exposed |= seen.intersection(units if round_.is_first_come else (turn.unit for turn in turns))
        if not round_.is_training:
            spare += [turn for turn in turns if turn.unit in seen and not turn.for_all]
            turns = [turn for turn in turns if turn.unit not in seen]
        extra = [Turn(unit, Kind.KNOWN, for_all=True) for unit in known if unit not in seen]
        extra += _earlier_units(part, options.retest_units, set(units), rng)
        if round_.is_first_come:
            expected = max(size // len(parts), 1)
            placed[part.member_id] = [(rng.randrange(expected), turn) for turn in extra]
            continue
        turns = shuffled(turns + extra, rng)
        if options.retest_units and not options.retest_of:
            turns = with_own_retests(turns, options.retest_units, rng)
        placed[part.member_id] = enumerate(turns)
    insert_turns(round_, placed)
    hand_on(round_, spare)
    return len(exposed)


def _earlier_units(part: RoundCoder, most: int | None, in_round: set[int], rng: Random) -> list[Turn]:
    """Retests of what the coder did in the earlier round."""
    earlier = part.round.retest_of
    if earlier is None:
        return []
    coded = earlier.assignments.filter(coder=part.member, kind=Kind.REGULAR, codings__counts=True)
    seen = exposed_units(part, Kind.RETEST)
    units = sorted(set(coded.values_list("unit_id", flat=True)) - seen - in_round)
    if not units and part.round.purpose == Round.Purpose.RETEST:
        raise InputError(
            f"{part.member.name} has no units in “{earlier.name}” to code again. A retest needs units that "
            "they coded, and that they had no feedback on and nobody discussed."
        )
    return [Turn(unit, Kind.RETEST) for unit in rng.sample(units, min(most or len(units), len(units)))]


@transaction.atomic
def close_round(*, member: Member, round_: Round) -> Round:
    round_ = lock_round(round_)
    if round_.is_open:
        round_.closed_at = timezone.now()
        round_.save(update_fields=["closed_at"])
        record(member, "round_closed", f"Closed “{round_.name}”.")
        request_refresh(round_)
    return round_


def delete_round(*, member: Member, round_: Round) -> None:
    """Take back a round that was opened by mistake. It vanishes at once, and is then deleted in chunks."""
    with transaction.atomic():
        lock_project(member.project_id)
        round_ = lock_open_round(round_)
        if Coding.objects.filter(assignment__round=round_).exists():
            raise InputError(f"“{round_.name}” holds codings, which are never deleted. Close it instead.")
        if later := Round.with_incomplete.filter(Q(gate=round_) | Q(retest_of=round_)).first():
            raise InputError(f"“{later.name}” depends on “{round_.name}”, so delete that round first.")
        record(member, "round_deleted", f"Deleted “{round_.name}”, which held no codings.")
        hiding = Hiding(member.project)
        round_.source = hiding.source
        round_.save(update_fields=["source"])
        sample = round_.sample
        # Left behind, it would keep its units out of later samples.
        if sample.options.get("drawn_with_round") and not sample.enlarges_id and is_unused(sample, round_):
            record_deletion(member, sample)
            sample.source = hiding.source
            sample.save(update_fields=["source"])
    hiding.discard()
