"""A score on one part of its gold set. All reading goes through here, which keeps a sealed part sealed."""

from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import PermissionDenied

from assay.errors import InputError
from assay.scoring.results import RunScore, VariableScore, Verdict
from assay.scoring.verdict import judge
from evaluation.gold.options import Part
from evaluation.models import GoldSet, Score


def parts_of(gold_set: GoldSet) -> list[Part]:
    return ["all"] if gold_set.test_share is None else ["test", "development", "all"]


def open_parts(gold_set: GoldSet) -> list[Part]:
    """The one that leads comes first."""
    return ["development"] if gold_set.is_sealed else parts_of(gold_set)


def chosen_part(gold_set: GoldSet, wanted: str | None) -> Part:
    for part in open_parts(gold_set):
        if wanted in (None, part):
            return part
    if wanted in parts_of(gold_set):
        raise PermissionDenied("The test part is sealed until a researcher reveals it.")
    raise InputError(f"The gold set has no part “{wanted}”.")


@dataclass(frozen=True)
class ScoreView:
    score: Score
    wanted_part: str | None = None

    @cached_property
    def part(self) -> Part:
        return chosen_part(self.score.gold_set, self.wanted_part)

    @cached_property
    def figures(self) -> RunScore:
        return RunScore.model_validate_json(self.score.figure_data[self.part])

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """For the variables that have a threshold and a score."""
        summary = self.score.gold_set.summary
        return {
            name: judge(
                found,
                target,
                self.score.look,
                has_ties=summary[name].undecided > 0,
                clusters=self.figures.clusters,
            )
            for name, target in self.score.gold_set.targets.items()
            if (found := self.figures.variables.get(name)) and found.headline
        }

    def name_of(self, variable: str | None) -> str:
        """The named variable, or else the first."""
        if variable is None:
            return next(iter(self.figures.variables))
        if variable not in self.figures.variables:
            raise InputError(f"This score has no variable “{variable}”.")
        return variable

    def variable(self, name: str | None) -> VariableScore:
        return self.figures.variables[self.name_of(name)]
