"""Which rounds' votes can stand side by side when the codebook changed between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.finding import find_round
from annotation.models import CodebookVersion, Project, Round
from assay.codebook import Variable
from assay.errors import InputError
from evaluation.gold.options import CodeMapping


@dataclass(frozen=True)
class Change:
    """A variable as an earlier version had it. `old` is None where that version lacked it."""

    version: int
    old: Variable | None
    new: Variable

    @property
    def can_map(self) -> bool:
        old, new = self.old, self.new
        if old is None or not old.categories or not new.categories:
            return False
        return (old.type == "multilabel") == (new.type == "multilabel")

    def mapping(self, mappings: Iterable[CodeMapping]) -> dict[str, str]:
        """From old code to new. It is empty where the earlier votes are left out."""
        place = (self.version, self.new.name)
        return {each.old: each.new for each in mappings if (each.version, each.variable) == place}


def rounds_with_votes(project: Project) -> QuerySet[Round]:
    """Oldest first. A tie-break round belongs to the gold set that asked for it."""
    rounds = project.rounds.filter(purpose__in=(Round.Purpose.RELIABILITY, Round.Purpose.PRODUCTION))
    tie_breaks = project.rounds.filter(design__kind="tie_break")
    return rounds.exclude(pk__in=tie_breaks).select_related("codebook_version").order_by("pk")


def voting_rounds(project: Project, ids: list[int]) -> list[Round]:
    rounds = list(rounds_with_votes(project).filter(pk__in=ids))
    if others := set(ids) - {round_.pk for round_ in rounds}:
        other = find_round(project, min(others))
        raise InputError(
            f"“{other.name}” is for training, retests, ties or an audit, so it cannot start a gold set."
        )
    return rounds


def newest_version(rounds: Iterable[Round]) -> CodebookVersion:
    return max((round_.codebook_version for round_ in rounds), key=lambda version: version.number)


def changes(rounds: Iterable[Round], variables: Sequence[Variable]) -> list[Change]:
    """Where an answer in one of the rounds does not mean what it means for `variables`."""
    versions = {round_.codebook_version.number: round_.codebook_version.codebook.by_name for round_ in rounds}
    return [
        Change(number, earlier.get(variable.name), variable)
        for number, earlier in sorted(versions.items())
        for variable in variables
        if variable.name not in earlier or _meaning(earlier[variable.name]) != _meaning(variable)
    ]


def check_mappings(found: Sequence[Change], mappings: Sequence[CodeMapping]) -> None:
    open_to_mapping = {(change.version, change.new.name) for change in found if change.can_map}
    seen: dict[tuple[int, str, str], str] = {}
    for each in mappings:
        if (each.version, each.variable) not in open_to_mapping:
            raise InputError(
                f"“{each.variable}” has no changed categories to map from version {each.version}."
            )
        if seen.setdefault((each.version, each.variable, each.old), each.new) != each.new:
            raise InputError(f"“{each.old}” of “{each.variable}” is mapped to two categories.")
    for change in found:
        if change.old and (mapping := change.mapping(mappings)):
            place = f"“{change.new.name}” in version {change.version}"
            if unknown := mapping.keys() - set(change.old.codes):
                raise InputError(f"“{min(unknown)}” is not a code of {place}.")
            if unknown := set(mapping.values()) - set(change.new.codes):
                raise InputError(f"“{min(unknown)}” is not a code of “{change.new.name}” any more.")
            if missing := set(change.old.codes) - mapping.keys():
                raise InputError(f"Map all categories of {place}, or none. “{min(missing)}” is not mapped.")


def _meaning(variable: Variable) -> object:
    """Wording and order may change. What can be answered, and who is asked, may not."""
    rule = variable.filter and (variable.filter.variable, set(variable.filter.codes))
    kind = variable.type if variable.type in ("multilabel", "text") else variable.is_numeric
    return kind, set(variable.codes), variable.minimum, variable.maximum, rule
