"""Importing codings that were made elsewhere, as closed rounds."""

from annotation.bulk import fetch_rows
from annotation.imports.codebooks import publish_drafted
from annotation.imports.corpus import check_units, ensure_units
from annotation.imports.options import CodingsOptions
from annotation.imports.planning import CodingsFile, Plan, PlannedRound
from annotation.imports.reports import CodingsReport, RoundMade
from annotation.imports.rounds import same_round, store_round
from annotation.imports.samples import make_sample, named_sample
from annotation.models import Assignment, Import, Member, Project, Role, Round, Sample
from assay.codebook import Variable
from assay.errors import InputError
from assay.formatting import counted, joined
from assay.tables.table import Table
from assay_jobs.running import report_progress

Kind = Assignment.Kind


def import_codings(
    member: Member, table: Table, options: CodingsOptions, source: Import | None
) -> CodingsReport:
    """Everything is checked before anything is written. Without a `source`, nothing is."""
    project = member.project
    report_progress(0.05, "Reading the codings")
    plan = CodingsFile(project, table, options).plan()
    report_progress(0.4, "Checking them against the project")
    for planned in plan.rounds:
        planned.stored = same_round(project, planned, options)
    is_new = [planned.stored is None for planned in plan.rounds]
    notes = plan.notes + [note for planned in plan.rounds for note in _notes(planned)]
    keys = list(dict.fromkeys(key for planned in plan.rounds for key in planned.units))
    new_units = check_units(project, keys, plan.texts).new
    sample = named_sample(project, options, keys, is_preview=source is None)
    coders = list(
        dict.fromkeys(name for planned in plan.rounds for name in planned.codings["coder"].unique())
    )
    members = _members(project)
    new_coders = [name for name in coders if name.casefold() not in members]
    if source:
        _store(member, source, plan, options, sample, ensure_units(source, keys, plan.texts), coders)
    rounds = [_made(planned, new) for planned, new in zip(plan.rounds, is_new, strict=True)]
    return CodingsReport(
        summary=_summary(rounds, len(coders), len(keys), plan.variables),
        notes=notes,
        rounds=rounds,
        coders=coders,
        new_coders=new_coders,
        new_units=new_units,
        variables=plan.variables,
        codebook_drafted=plan.version is None,
    )


def _store(
    member: Member,
    source: Import,
    plan: Plan,
    options: CodingsOptions,
    named: Sample | None,
    units: dict[str, int],
    names: list[str],
) -> None:
    version = plan.version or publish_drafted(member, source, plan.variables)
    members = _members(member.project)
    Member.objects.bulk_create(
        Member(project=member.project, source=source, name=name, role=Role.CODER)
        for name in names
        if name.casefold() not in members
    )
    members = _members(member.project)
    coders = {name: members[name.casefold()] for name in names}
    samples = {frozenset(units): named}
    for place, planned in enumerate(plan.rounds):
        if planned.stored:
            continue
        report_progress(0.5 + 0.5 * place / len(plan.rounds), f"Saving “{planned.name}”")
        keys = planned.units
        sample = samples[frozenset(keys)] = (
            samples.get(frozenset(keys))
            or _sample_of_first_round(planned)
            or make_sample(
                source, planned.name, [units[key] for key in keys], drawn_at_random=options.drawn_at_random
            )
        )
        planned.stored = store_round(
            planned, source=source, version=version, sample=sample, units=units, coders=coders
        )


def _members(project: Project) -> dict[str, int]:
    members = Member.with_incomplete.filter(project=project).values_list("name", "pk")
    return {name.casefold(): pk for name, pk in members}


def _sample_of_first_round(planned: PlannedRound) -> Sample | None:
    """A retest of just the same units has the same sample."""
    if not isinstance(first := planned.retest_of, Round):
        return None
    drawn = {key for (key,) in fetch_rows(first.sample.units.values_list("unit__key"))}
    return first.sample if drawn == set(planned.units) else None


def _notes(planned: PlannedRound) -> list[str]:
    if planned.stored:
        return [f"The round “{planned.stored.name}” holds just these codings, so they are not added again."]
    if (first := planned.retest_of) is None:
        is_orphan = planned.purpose == Round.Purpose.RETEST
        return [f"“{planned.name}” is a retest of a round that is not here to compare it with."] * is_orphan
    if isinstance(first, Round):
        turns = first.assignments.filter(kind=Kind.REGULAR, state=Assignment.State.DONE)
        earlier = {(unit, coder.casefold()) for unit, coder in turns.values_list("unit__key", "coder__name")}
    else:
        earlier = _turns(first, Kind.REGULAR)
    if not (later := _turns(planned, Kind.RETEST)) & earlier:
        raise InputError(
            f"No coder in “{planned.name}” codes a unit that they coded in “{first.name}”, so it is no "
            "retest of that round. Check the coders' names and the units' ids."
        )
    alone = len(later - earlier)
    return [f"Retests with no first coding in “{first.name}” to compare with: {alone:,}."] * bool(alone)


def _turns(planned: PlannedRound, kind: Kind) -> set[tuple[str, str]]:
    rows = planned.codings[planned.codings["kind"] == kind]
    return set(zip(rows["unit"].tolist(), map(str.casefold, rows["coder"].tolist()), strict=True))


def _made(planned: PlannedRound, is_new: bool) -> RoundMade:
    counting = planned.codings[planned.codings["counts"]]
    return RoundMade(
        id=planned.stored.pk if planned.stored else None,
        name=planned.stored.name if planned.stored else planned.name,
        is_new=is_new,
        coders=planned.codings["coder"].nunique(),
        units=len(planned.units),
        codings=len(counting),
        retests=int((counting["kind"] == Kind.RETEST).sum()),
    )


def _summary(rounds: list[RoundMade], coders: int, units: int, variables: list[Variable]) -> str:
    if not any(round_.is_new for round_ in rounds):
        return "Nothing new: the project has these codings already."
    parts = [counted(coders, "coder"), counted(units, "unit")]
    parts.append(counted(sum(round_.codings for round_ in rounds), "coding"))
    if len(rounds) > 1:
        parts[-1] += f" in {len(rounds)} rounds"
    if len(variables) == 1 and variables[0].categories:
        parts.append(f"values {joined(variables[0].codes)}")
    else:
        parts.append(counted(len(variables), "variable"))
    return ", ".join(parts) + "."
