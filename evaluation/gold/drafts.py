"""Starting a gold set or a correction, and the work that a draft waits for."""

from django.db import transaction

from annotation.locks import lock_project
from annotation.log import record
from annotation.models import Member, Project, Round
from annotation.rounds.tie_break import open_tie_break
from assay.codebook import Codebook
from assay.errors import InputError
from assay.gold.rules import Method, method_for
from assay_jobs.queue import enqueue
from assay_jobs.registry import Call
from evaluation.gold.options import Freezing, NewGoldSet, Rule
from evaluation.gold.pooling import changes, check_mappings, newest_version, voting_rounds
from evaluation.models import GoldRound, GoldSet
from evaluation.tasks import gold as tasks


@transaction.atomic
def create_gold_set(*, member: Member, request: NewGoldSet) -> GoldSet:
    lock_project(member.project_id)
    rounds = voting_rounds(member.project, request.rounds)
    version = newest_version(rounds)
    gold_set = GoldSet(
        project=member.project,
        name=free_name(member.project, request.name),
        codebook_version=version,
        methods=_methods(version.codebook, request.variables),
        mappings=[mapping.model_dump() for mapping in request.mappings],
    )
    check_mappings(changes(rounds, gold_set.variables), request.mappings)
    gold_set.save()
    GoldRound.objects.bulk_create(GoldRound(gold_set=gold_set, round=round_) for round_ in rounds)
    record(member, "gold_started", f"Started the gold set “{gold_set.name}”.")
    return _start(member, gold_set, tasks.count_gold_votes.given(gold_set_id=gold_set.pk), "Count the votes")


@transaction.atomic
def count_again(*, member: Member, gold_set: GoldSet) -> GoldSet:
    lock_draft(gold_set, counted=False)
    if gold_set.is_imported:
        raise InputError("An imported gold set has no votes to count.")
    return _start(member, gold_set, tasks.count_gold_votes.given(gold_set_id=gold_set.pk), "Count the votes")


@transaction.atomic
def request_votes(*, member: Member, gold_set: GoldSet, coders: list[int]) -> Round:
    """Opens a round that gives each undecided unit to one coder who has not answered it."""
    lock_draft(gold_set)
    if gold_set.is_behind:
        raise InputError(
            "Close this gold set's rounds and count the votes again, to see what is still undecided."
        )
    units = list(gold_set.units.filter(undecided=True).values_list("unit__key", flat=True))
    if not units:
        raise InputError("No unit is undecided.")
    number = gold_set.round_links.filter(is_tie_break=True).count() + 1
    round_ = open_tie_break(
        member=member,
        name=f"Extra votes {number} for {gold_set.name[:170]}",
        version=gold_set.codebook_version,
        units=units,
        coders=coders,
    )
    gold_set.round_links.create(round=round_, is_tie_break=True)
    return round_


@transaction.atomic
def request_freeze(*, member: Member, gold_set: GoldSet, options: Freezing) -> GoldSet:
    lock_draft(gold_set)
    if still_open := gold_set.rounds.filter(closed_at=None).first():
        raise InputError(f"Close the round “{still_open.name}” first. Until then its votes can change.")
    if gold_set.corrects_id and (options.test_share or options.seed is not None):
        raise InputError("A correction keeps the split of the version that it corrects.")
    if not gold_set.is_behind:
        check_undecided(gold_set, options)
    call = tasks.freeze_gold_set.given(gold_set_id=gold_set.pk, member_id=member.pk, options=options)
    return _start(member, gold_set, call, "Freeze the gold set")


@transaction.atomic
def start_correction(*, member: Member, gold_set: GoldSet, note: str) -> GoldSet:
    """The next version, as a draft with the same labels."""
    lock_project(member.project_id)
    old = GoldSet.objects.get(pk=gold_set.pk)
    if not old.is_frozen:
        raise InputError("This gold set is a draft, so its labels can be changed as they are.")
    if later := old.versions.filter(version__gt=old.version).last():
        raise InputError(f"There is a version {later.version} already. Correct that one.")
    kept = ("project_id", "name", "codebook_version_id", "methods", "mappings", "sampling", "summary_data")
    kept_too = (
        "evidence_data",
        "notes",
        "target_data",
        "first_scored_at",
        "revealed_at",
        "test_share",
        "split_seed",
    )
    draft = GoldSet.objects.create(
        version=old.version + 1,
        corrects=old,
        correction_note=note,
        **{field: getattr(old, field) for field in (*kept, *kept_too)},
    )
    GoldRound.objects.bulk_create(
        GoldRound(gold_set=draft, round_id=link.round_id, is_tie_break=link.is_tie_break)
        for link in old.round_links.all()
    )
    record(member, "gold_correction_started", f"Started “{draft.title}”.")
    return _start(member, draft, tasks.copy_gold_set.given(gold_set_id=draft.pk), "Copy the gold set")


@transaction.atomic
def discard_draft(*, member: Member, gold_set: GoldSet) -> None:
    lock_draft(gold_set, counted=False)
    record(member, "gold_discarded", f"Discarded the draft “{gold_set.title}”.")
    gold_set.delete()


def lock_draft(gold_set: GoldSet, *, counted: bool = True) -> None:
    """Keeps decisions and jobs on a draft from overlapping, until the transaction ends."""
    lock_project(gold_set.project_id)
    gold_set.refresh_from_db()
    if gold_set.is_frozen:
        raise InputError("This gold set is frozen. To change a label, start a correction.")
    if gold_set.job and gold_set.is_busy:
        raise InputError(f"Wait for the job “{gold_set.job.title}” to finish.")
    if counted and not gold_set.counted_at:
        raise InputError("This draft was not completed. Count its votes again, or discard it.")


def check_undecided(gold_set: GoldSet, options: Freezing) -> int:
    """The number of units that freezing would leave undecided, if the researcher has accepted that."""
    undecided = gold_set.undecided_units
    if undecided and options.undecided == "refuse":
        raise InputError(
            f"Some units are still undecided ({undecided:,}). Adjudicate them, or choose to leave them out "
            "(undecided: leave_out), which flatters scores."
        )
    return undecided


def free_name(project: Project, wanted: str | None, preferred: str = "") -> str:
    taken = set(GoldSet.with_incomplete.filter(project=project).values_list("name", flat=True))
    if wanted in taken:
        raise InputError(f"The project already has a gold set called “{wanted}”. Choose another name.")
    numbered = (f"Gold set {number}" for number in range(len(taken) + 1, 2 * len(taken) + 2))
    return wanted or next(name for name in (preferred, *numbered) if name and name not in taken)


def _methods(codebook: Codebook, rules: list[Rule] | None) -> dict[str, Method]:
    methods = {}
    for rule in rules or [Rule(name=variable.name) for variable in codebook.scored]:
        if rule.name not in codebook.by_name:
            raise InputError(f"The codebook of these rounds has no variable “{rule.name}”.")
        if rule.name in methods:
            raise InputError(f"“{rule.name}” has two rules.")
        methods[rule.name] = method_for(codebook.by_name[rule.name], rule.method)
    if not methods:
        raise InputError("The codebook of these rounds has only free text, which has no gold label.")
    for name in methods:
        if (needed := codebook.by_name[name].filter) and needed.variable not in methods:
            raise InputError(f"“{name}” depends on “{needed.variable}”, so the gold set needs that too.")
    return methods


def _start(member: Member, gold_set: GoldSet, call: Call, title: str) -> GoldSet:
    gold_set.job = enqueue(
        call, title=title, project_id=member.project_id, user=member.user, exclusive=f"gold:{gold_set.pk}"
    )
    gold_set.save(update_fields=["job"])
    return gold_set
