"""Each variable over a project's rounds."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from annotation.access import blind_rounds
from annotation.codebooks.versions import latest_version
from annotation.models import Member, Round
from annotation.reliability.results import RoundReliability
from annotation.reliability.stored import Look, current_reliability, watch
from assay.codebook import Codebook, Variable
from assay.figures import Figures
from assay.reliability.results import Coefficient, Verdict


class Point(Figures):
    round: int
    name: str
    codebook_version: int
    change: Literal["categories", "instructions"] | None = Field(
        description="What the codebook changed about this variable since its last round."
    )
    changed_since: Literal["categories", "instructions"] | None = Field(
        description="What the latest codebook has changed about it since, which this round cannot vouch for."
    )
    alpha: Coefficient
    verdict: Verdict


class History(Figures):
    threshold: float
    variables: dict[str, list[Point]] = Field(description="Oldest round first.")
    withheld: list[int] = Field(description="Rounds that the caller is coding blind.")


@dataclass(frozen=True)
class Overview:
    history: History
    # Oldest first. A round that the member is coding blind has no look.
    rounds: list[tuple[Round, Look[RoundReliability] | None]]


def overview(member: Member, *, wait: bool) -> Overview:
    """Without `wait`, figures may be behind, and a round that has none yet is left out of the history."""
    blind = set(blind_rounds(member).values_list("pk", flat=True))
    rounds: list[tuple[Round, Look[RoundReliability] | None]] = []
    points: dict[str, list[Point]] = {}
    before: dict[str, tuple[Variable, object]] = {}
    latest = latest_version(member.project)
    team_rounds = member.project.rounds.exclude(purpose=Round.Purpose.AUDIT)
    for round_ in team_rounds.select_related("codebook_version", "retest_of").order_by("pk"):
        if blind & {round_.pk, round_.retest_of_id}:
            rounds.append((round_, None))
            continue
        look = (
            Look(current_reliability(round_), "", current=True) if wait else watch(round_, RoundReliability)
        )
        rounds.append((round_, look))
        codebook = round_.codebook_version.codebook
        for name, headline in (
            look.figures.variables if look.figures and look.figures.codings else {}
        ).items():
            now = _rules(codebook, name)
            newest = _rules(latest.codebook, name) if latest and name in latest.codebook.by_name else now
            points.setdefault(name, []).append(
                Point(
                    round=round_.pk,
                    name=round_.name,
                    codebook_version=round_.codebook_version.number,
                    change=_change(before.get(name, now), now),
                    changed_since=_change(now, newest),
                    alpha=headline.alpha,
                    verdict=headline.verdict,
                )
            )
            before[name] = now
    withheld = [round_.pk for round_, look in rounds if look is None]
    history = History(threshold=member.project.alpha_threshold, variables=points, withheld=withheld)
    return Overview(history, rounds)


def _rules(codebook: Codebook, name: str) -> tuple[Variable, object]:
    return codebook.by_name[name], (codebook.definition, codebook.rules, codebook.examples)


def _change(
    before: tuple[Variable, object], now: tuple[Variable, object]
) -> Literal["categories", "instructions"] | None:
    if before == now:
        return None
    same_answers = (before[0].type, before[0].codes) == (now[0].type, now[0].codes)
    return "instructions" if same_answers else "categories"
