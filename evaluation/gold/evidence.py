"""How well the votes behind a gold set were coded: alpha, its second opinion, and drift."""

import pandas as pd

from annotation.models import Round
from annotation.reliability.stored import current_reliability
from assay.reliability.second_opinion import second_opinion
from assay.reliability.summary import reliability
from evaluation.gold.design import unrepresentative
from evaluation.gold.records import Evidence
from evaluation.gold.votes import Votes
from evaluation.models import GoldSet


def weigh_evidence(
    gold_set: GoldSet, rounds: list[Round], votes: Votes, design: pd.DataFrame
) -> dict[str, Evidence]:
    # Tie-breaks are not among `rounds`, and so are no part of the random overlap.
    overlapping = {round_.pk for round_ in rounds} - set(unrepresentative(rounds, gold_set.sampling))
    codings = votes.codings[votes.round.isin(overlapping).to_numpy()]
    figures = reliability(
        codings,
        gold_set.variables,
        weights=1 / design["probability"] if gold_set.sampling == "weighted" else None,
        clusters=design["cluster"].astype(str) if gold_set.project.cluster_column else None,
    )
    watched = [found for found in map(current_reliability, rounds) if found.drift_reason is None]
    imported = {round_.pk for round_ in rounds if not round_.design}
    evidence = {}
    for variable in gold_set.variables:
        name = variable.name
        tested = [found for found in watched if name in found.variables and found.variables[name].units]
        alerts = [alert for found in tested for alert in found.alerts if alert.variable == name]
        evidence[name] = Evidence(
            alpha=figures.variables[name].alpha,
            cannot_code_rate=figures.variables[name].cannot_code_rate,
            alpha_with_cannot_code=figures.variables[name].alpha_with_cannot_code,
            in_file_order=any(found.round in imported for found in tested),
            second_opinion=second_opinion(codings, variable),
            drifting_coders=len({coder for alert in alerts for coder in alert.coders}) if tested else None,
        )
    return evidence
