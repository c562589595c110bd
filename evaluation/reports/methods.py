"""The paragraph for a paper. Each sentence claims only what the records show."""

from collections.abc import Iterator, Mapping

from annotation.models import Sample
from annotation.samples.summary import units_added_since
from assay import __version__
from assay.figures import Estimate
from assay.formatting import counted, joined, percent
from evaluation.gold.design import pooled_design
from evaluation.reports import history
from evaluation.reports.subject import Subject
from evaluation.reports.wording import (
    MOST_NAMED,
    PARTS,
    bracketed,
    grouped,
    quoted,
    requirement,
    sentences,
    span,
)
from evaluation.scores.view import ScoreView

_RULES = {
    "majority": "majority vote",
    "plurality": "plurality vote",
    "median": "the median vote",
    "mean": "the mean vote",
    "dawid-skene": "the model of Dawid and Skene (1979)",
}
_OUTCOMES = {"passes": "was met", "fails": "was missed", "cannot tell yet": "was neither shown nor ruled out"}


def methods_paragraph(subject: Subject) -> str:
    parts: list[str | None] = [sampling(subject), coding(subject)]
    if not subject.gold_set.is_imported:
        parts += [training(subject), reliability(subject), *_drift(subject), *_rules(subject)]
    parts += [*history.corrections(subject), *_left_out(subject), *_fitness(subject), history.split(subject)]
    if view := subject.view:
        parts += [
            _model(subject, view),
            history.selection(subject),
            *_scoring(subject, view),
            *_results(subject, view),
        ]
    return sentences(*parts, f"Figures were computed with Assay {__version__}; brackets hold 95% intervals.")


def sampling(subject: Subject) -> str:
    gold_set, design, samples = subject.gold_set, subject.design, subject.samples
    lead = f"The gold set holds {counted(len(design), 'unit')}"
    if gold_set.sampling == "unknown":
        return f"{lead}; how they were chosen is not recorded, so results may not hold for the corpus."
    if gold_set.sampling == "not random":
        return f"{lead} that are not known to be a random sample, so results may not hold for the corpus."
    drawn = len(pooled_design(samples)) if subject.rounds else len(design)
    frame = max(each.frame_size for each in samples) if samples else round((1 / design["probability"]).sum())
    strata = design["stratum"].nunique()
    outside = _outside_the_frame(samples)
    if drawn >= frame:
        source = f"all {frame:,} eligible units" if outside else f"all {frame:,} units of the corpus"
    else:
        kind = "stratified random" if strata > 1 else "random"
        source = f"{len(samples)} {kind} samples" if len(samples) > 1 else f"a {kind} sample"
        if len(samples) > 1 and strata > 1:
            source = f"{len(samples)} random samples, at least one of them stratified,"
        source += f" from {frame:,} units" + (f", in {strata} strata" if strata > 1 else "")
        if any(each.source_id and each.design == Sample.Design.RANDOM for each in samples):
            source += " (declared to be random; the draw itself is not recorded)"
    return sentences(
        f"{lead}: {source}, less {counted(drawn - len(design), 'selected unit')} with no usable coding."
        if drawn > len(design)
        else f"{lead}: {source}.",
        outside,
        "Inclusion probabilities differ, so figures are weighted by their inverse."
        if gold_set.sampling == "weighted"
        else None,
    )


def _outside_the_frame(samples: list[Sample]) -> str | None:
    if not samples:
        return None
    widest = max(samples, key=lambda each: (each.frame_last_unit, each.frame_size))
    causes = {
        "kept out to separate training from validation": widest.options.get("left_out", 0),
        "added to the corpus later": units_added_since(widest),
    }
    groups = [f"{counted(units, 'unit')} {cause}" for cause, units in causes.items() if units]
    draw = "The draw" if len(samples) == 1 else "The widest draw"
    return f"{draw} could not reach {joined(groups)}." if groups else None


def coding(subject: Subject) -> str:
    variables = quoted(_coded(subject)) or "no variable"
    if subject.gold_set.is_imported:
        return (
            f"Its labels for {variables} were imported without the codings behind them, so the number of "
            "coders, their training and their reliability are not recorded."
        )
    kinds = subject.vote_kinds
    regular = kinds[kinds != "tie-break"]
    per_unit = regular.groupby(level="unit").size()
    versions = sorted({round_.codebook_version.number for round_ in subject.rounds})
    here = [bool(round_.design) for round_ in subject.rounds]
    tie_breaks = len(kinds) - len(regular)
    return sentences(
        f"The units were coded for {variables} by {counted(len(regular.index.unique('coder')), 'coder')}, "
        f"{span(per_unit)} per unit, with version{'s' * (len(versions) > 1)} "
        f"{joined([str(number) for number in versions])} of the codebook.",
        "Coders worked independently, on a screen that showed neither others' answers nor predictions."
        if all(here)
        else f"{'Some' if any(here) else 'The'} codings were imported, and whether they were made "
        "independently is not recorded.",
        f"Undecided units received {counted(tie_breaks, 'further coding')} to break ties."
        if tie_breaks
        else None,
    )


def _coded(subject: Subject) -> list[str]:
    """An imported file may lack some of the codebook's variables."""
    summary = subject.gold_set.summary
    names = (each.name for each in subject.gold_set.variables)
    return [name for name in names if summary[name].not_coded < summary[name].units]


def training(subject: Subject) -> str:
    results, coders = subject.training, len(subject.coders)
    if not results:
        return "Coder training is not recorded."
    trained = {result.coder for result in results}
    units = span(sum(each.units_coded for each in results if each.coder == coder) for coder in trained)
    who = "Every coder" if len(trained) == coders else f"Of the {coders} coders, {len(trained)}"
    text = f"{who} coded {units} training units"
    if marks := sorted({result.pass_mark for result in results if result.pass_mark}):
        passed = len({result.coder for result in results if result.passed})
        text += f", and {passed} reached the pass mark ({' or '.join(map(percent, marks))} of answers"
        text += " as the researcher gave them)"
    return f"{text}."


def reliability(subject: Subject) -> str:
    evidence = subject.gold_set.evidence
    alphas = {name: found.alpha for name, found in evidence.items() if found.alpha.value is not None}
    undefined = [name for name in _coded(subject) if name not in alphas]
    return sentences(
        f"Krippendorff's alpha {_figures(alphas)}, on the {span(each.units for each in alphas.values())} "
        "units with at least two answers."
        if alphas
        else None,
        f"Krippendorff's alpha could not be computed for {quoted(undefined)}." if undefined else None,
        _cannot_code(subject),
    )


def _cannot_code(subject: Subject) -> str | None:
    evidence = subject.gold_set.evidence
    strict: dict[str, Estimate] = {
        name: alpha
        for name, found in evidence.items()
        if (alpha := found.alpha_with_cannot_code) and alpha.value is not None
    }
    if not strict:
        return None
    most = percent(max(evidence[name].cannot_code_rate or 0 for name in strict), 1)
    share = (
        f"up to {most} of a variable's answers" if len(strict) > 1 else f"{most} of one variable's answers"
    )
    return (
        f"That leaves out the answers “cannot code” ({share}); "
        f"with them counted as disagreement, alpha {_figures(strict)}."
    )


def _figures(estimates: Mapping[str, Estimate]) -> str:
    """For defined estimates, by variable."""
    worded = {name: f"{bracketed(estimate)} for “{name}”" for name, estimate in estimates.items()}
    if len(worded) <= MOST_NAMED:
        return f"was {joined(list(worded.values()))}"
    lowest, *_, highest = sorted(estimates, key=lambda name: estimates[name].value or 0)
    return f"ranged over {len(worded)} variables from {worded[lowest]} to {worded[highest]}"


def _drift(subject: Subject) -> Iterator[str]:
    if drifted := [name for name, found in subject.gold_set.evidence.items() if found.drifting_coders]:
        by_rows = any(subject.gold_set.evidence[name].in_file_order for name in drifted)
        when = "along the rows of the imported file" if by_rows else "during the work"
        yield f"For {quoted(drifted)}, a test found that at least one coder drifted {when}."


def _rules(subject: Subject) -> Iterator[str]:
    summary = subject.gold_set.summary
    voted = {name: each for name, each in summary.items() if each.single_vote < each.labelled}
    rules = grouped({name: _RULES[str(each.method)] for name, each in voted.items()})
    if rules:
        ways = [rule if len(rules) == 1 else f"{rule} for {quoted(names)}" for rule, names in rules.items()]
        yield f"Votes were combined by {joined(ways)}."
    labels, single, adjudicated = (
        sum(getattr(each, field) for each in summary.values())
        for field in ("labelled", "single_vote", "adjudicated")
    )
    if single:
        yield f"Of {counted(labels, 'label')}, {single:,} ({percent(single / labels)}) rest on a single vote."
    if adjudicated:
        yield f"A researcher adjudicated {counted(adjudicated, 'label')}."


def _left_out(subject: Subject) -> Iterator[str]:
    coded = {name: subject.gold_set.summary[name] for name in _coded(subject)}
    if uncoded := [name for name in subject.gold_set.summary if name not in coded]:
        yield f"No unit was coded for {quoted(uncoded)}."
    gaps = {name: each.undecided + each.uncodable + each.not_coded for name, each in coded.items()}
    if gaps := {name: units for name, units in gaps.items() if units}:
        listed = joined([f"{units:,} for “{name}”" for name, units in gaps.items()])
        counts = listed if len(gaps) <= MOST_NAMED else f"{span(gaps.values())} for each of {quoted(gaps)}"
        yield (
            f"Units that stayed undecided, uncodable or uncoded ({counts}) are left out of the scores, "
            "which may flatter a model."
        )


def _fitness(subject: Subject) -> Iterator[str]:
    """Only the three bars that are Song et al.'s own."""
    fitness = subject.gold_set.fitness
    short = []
    for check, what in (("Reliability", "reliability"), ("Size", "size"), ("Random sample", "sampling")):
        names = [
            name
            for name, found in fitness.items()
            if any(each.name == check and each.status == "short" for each in found.checks)
        ]
        if names:
            short.append(what if len(names) == len(fitness) else f"{what} (for {quoted(names)})")
    if short:
        yield f"The gold set falls short of what Song et al. (2020) recommend in {joined(short)}."


def _model(subject: Subject, view: ScoreView) -> str:
    run = view.score.run
    details = [f"version {run.version}" if run.version else "", f"run on {run.date}" if run.date else ""]
    about = f" ({', '.join(filter(None, details))})" if any(details) else ""
    what = f"a run of {run.model}" if run.model else f"the run “{run.name}”"
    return f"We compared {what}{about} with {PARTS[subject.part]}."


def _scoring(subject: Subject, view: ScoreView) -> Iterator[str]:
    scores, figures = subject.scores, view.figures
    yield from history.readings(subject, view)
    if seen := max((found.seen for found in scores.values()), default=0):
        yield f"We left out {counted(seen, 'unit')} that the model may have seen in training or as examples."
    for is_scale, fate in ((False, "of categories counted as wrong"), (True, "of numbers were left out")):
        group = [found for found in scores.values() if (found.type in ("interval", "ratio")) == is_scale]
        if gaps := sum(found.missing + found.invalid for found in group):
            asked = sum(found.units for found in group) * figures.repetitions
            yield f"Missing or invalid predictions {fate} ({gaps:,} of {asked:,})."
    if filtered := [name for name, found in scores.items() if found.where_applicable]:
        yield f"For {quoted(filtered)}, an answer where the question did not apply counted as an error."
    if figures.repetitions > 1:
        yield f"Scores are means over {figures.repetitions} repetitions."
    if (
        figures.clusters
        and figures.clusters < len(subject.design)
        and subject.gold_set.project.cluster_column
    ):
        yield f"Intervals allow for the grouping of units in {figures.clusters:,} clusters."


def _results(subject: Subject, view: ScoreView) -> Iterator[str]:
    leads = {name: found.headline for name, found in subject.scores.items() if found.headline}
    defined = {name: lead for name, lead in leads.items() if lead.estimate.value is not None}
    for title, names in grouped({name: lead.title for name, lead in defined.items()}).items():
        units = span(defined[name].units for name in names)
        yield f"{title} {_figures({name: defined[name].estimate for name in names})} (n = {units})."
    if selective := [name for name, lead in defined.items() if lead.is_selective]:
        yield f"For {quoted(selective)}, the units that the model did not answer may flatter the figure."
    if lacking := [name for name in _coded(subject) if name not in defined]:
        yield f"The run has no score for {quoted(lacking)}."
    verdicts = view.verdicts
    outcomes = grouped({name: _OUTCOMES[verdict.outcome] for name, verdict in verdicts.items()})
    wanted = {
        name: f"“{name}” ({requirement(subject.gold_set.variable(name), verdict)})"
        for name, verdict in verdicts.items()
    }
    for at, (outcome, names) in enumerate(outcomes.items()):
        listed = joined([wanted[name] for name in names]) if len(names) <= MOST_NAMED else quoted(names)
        lead = "Judged by the whole interval and the units behind it, the threshold set before scoring"
        yield f"{'It' if at else lead} {outcome} for {listed}."
    if (look := view.score.look) > 1:
        yield f"The same model had been scored against {counted(look - 1, 'other gold set')} before" + (
            f", so verdicts use {percent(next(iter(verdicts.values())).confidence, 2)} intervals."
            if verdicts
            else "."
        )
