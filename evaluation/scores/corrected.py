"""A score corrected for the errors of the coders behind its gold set."""

import pandas as pd
from django.db.models import Q

from annotation.codings.frames import read_codings
from annotation.models import Assignment, Discussion, Round
from assay.correction.audit import correct_from_audit
from assay.correction.results import AuditCorrection, Rates, VoteCorrection
from assay.correction.votes import correct_from_votes
from assay.errors import InputError
from assay.formatting import counted
from assay.scoring.match import MatchedRun
from evaluation.audits.finding import audit_rounds, final_audits
from evaluation.audits.results import Corrected
from evaluation.gold.frames import read_labels, read_votes
from evaluation.models import Adjudication, GoldSet
from evaluation.scores.analyses import matched
from evaluation.scores.questions import Question
from evaluation.scores.stored import computed_once
from evaluation.scores.view import ScoreView


def corrected(view: ScoreView, variable: str | None) -> Corrected:
    name, gold_set = view.name_of(variable), view.score.gold_set

    def compute() -> Corrected:
        title, observed = _observed(view, name)
        run, final = matched(view, name), final_audits(gold_set)
        found: dict[str, object] = {}
        try:
            found["votes"] = _from_votes(view, run, name)
        except InputError as reason:
            found["no_votes"] = str(reason)
        try:
            found["audit"] = _from_audit(view, run, name, list(audit_rounds(gold_set).filter(pk__in=final)))
        except InputError as reason:
            found["no_audit"] = str(reason)
        return Corrected.model_validate(
            {"variable": name, "part": view.part, "title": title, "observed": observed} | found
        )

    return computed_once("corrected", Corrected, [view], Question(variable=name), compute)


def _observed(view: ScoreView, name: str) -> tuple[str, Rates]:
    found, variable = view.variable(name), view.score.gold_set.variable(name)
    if found.problem or not variable.codes:
        raise InputError(found.problem or f"“{name}” has no categories, so it has no F1 to correct.")
    if variable.positive is not None:
        title = f"For “{variable.titles[variable.positive]}”"
        return title, Rates.model_validate(found.categories[variable.positive], from_attributes=True)
    return "Macro averages", Rates(**{rate: found.overall[f"macro_{rate}"] for rate in Rates.model_fields})


def _from_votes(view: ScoreView, run: MatchedRun, name: str) -> VoteCorrection:
    if view.score.gold_set.is_imported:
        raise InputError("This gold set was imported, so it has no votes.")
    return correct_from_votes(
        run, name, read_votes(view.score.gold_set, view.part, tie_breaks=False, only=name)
    )


def _from_audit(view: ScoreView, run: MatchedRun, name: str, rounds: list[Round]) -> AuditCorrection:
    if not rounds:
        raise InputError("No audit of this gold set has been handed in.")
    gold_set = view.score.gold_set
    answers = pd.concat(map(read_codings, rounds)).droplevel("coder")
    before = gold_set.versions.get(version=rounds[0].design["version"])
    labels = read_labels(before, view.part) if before.version < gold_set.version else None
    found = correct_from_audit(run, name, answers, labels=labels)
    notes = list(found.notes)
    if familiar := sum(_familiar_units(gold_set, round_) for round_ in rounds):
        notes.append(
            f"The auditor had coded, decided or discussed {counted(familiar, 'unit')} of the audit before. "
            "Answers from memory would hide errors of the gold set."
        )
    return found.model_copy(update={"notes": notes})


def _familiar_units(gold_set: GoldSet, audit: Round) -> int:
    """They stay in the audit: they are mostly the hard ones, so leaving them out would flatter the model."""
    auditor = audit.coders.filter(is_reference=False).values("member")
    coded = Assignment.objects.filter(coder__in=auditor, codings__saved_at__lt=audit.created_at)
    decided = Adjudication.objects.filter(
        gold_set__in=gold_set.versions, member__in=auditor, at__lt=audit.created_at
    )
    discussed = Discussion.objects.filter(round__project=gold_set.project_id, round__lt=audit.pk)
    met = Q()
    for rows in (coded, decided, discussed):
        met |= Q(unit__in=rows.values("unit"))
    return audit.assignments.filter(met, kind=Assignment.Kind.REGULAR, state=Assignment.State.DONE).count()
