"""A round's codings in memory, as the frames that the library takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from django.db.models import Exists, OuterRef

from annotation.codings.frames import read_design
from annotation.models import Assignment, Member, Round
from annotation.packing import codings_index, compact_cells
from annotation.reliability.packed import RoundCodings
from assay.codebook import Variable
from assay.drift.detect import detect_drift
from assay.drift.results import Drift
from assay.reliability.results import Comparisons

Kind = Assignment.Kind


@dataclass(frozen=True)
class Rows:
    """Codings that count: two frames with the same index of unit and coder."""

    facts: pd.DataFrame
    answers: pd.DataFrame

    def take(self, chosen: np.ndarray) -> Rows:
        return self if chosen.all() else Rows(self.facts[chosen], self.answers[chosen])


@lru_cache(maxsize=3)
def _last_comparisons(round_id: int) -> dict[str, tuple[object, Comparisons]]:
    """By kind of comparison: what it was computed from, and the result."""
    return {}


class Snapshot:
    """A round at one moment."""

    def __init__(self, round_: Round) -> None:
        self.round, self.codings = round_, RoundCodings(round_)
        self.variables = round_.codebook_version.codebook.scored
        table = self.codings.counting()
        names = dict(Member.with_incomplete.filter(project=round_.project).values_list("pk", "name"))
        member, members = pd.factorize(table[" member"].to_numpy())
        coders = pa.DictionaryArray.from_arrays(member, pa.array([names[pk] for pk in members], pa.string()))
        index = codings_index(table[" unit"], pa.chunked_array([coders]))
        facts = table.select([" kind", " position", " seconds"]).to_pandas().rename(columns=str.strip)
        answers = {v.name: pd.Series(compact_cells(table[v.name]), index) for v in self.variables}
        self._rows = Rows(facts.set_axis(index), pd.DataFrame(answers, index, copy=False))

    def compared(
        self,
        compare: Callable[..., Comparisons],
        frames: Sequence[pd.DataFrame],
        variables: Sequence[Variable],
        design: dict[str, Any],
    ) -> Comparisons:
        """Most new codings enter no comparison, so the last result often still holds."""
        kept = _last_comparisons(self.round.pk)
        contents = [frame.to_json(orient="split", double_precision=15) for frame in frames]
        inputs = (contents, variables, [part is None or part.to_dict() for part in design.values()])
        known = kept.get(compare.__name__)
        if known is None or known[0] != inputs:
            known = kept[compare.__name__] = inputs, compare(*frames, variables, **design)
        return known[1]

    def _select(self, *kinds: Kind) -> Rows:
        return self._rows.take(self._rows.facts["kind"].isin([kind.value for kind in kinds]).to_numpy())

    @cached_property
    def own(self) -> Rows:
        """What the round is for: the regular codings or, in a round of nothing but retests, those."""
        regular = self._select(Kind.REGULAR)
        return regular if len(regular.facts) else self._select(Kind.RETEST)

    @cached_property
    def design(self) -> dict[str, Any]:
        """The weights and clusters of the sample, as the library takes them."""
        design = read_design(self.round.sample)
        weights = 1 / design["probability"]
        return {
            "weights": weights if weights.notna().all() and weights.nunique() > 1 else None,
            "clusters": design["cluster"].astype(str) if self.round.project.cluster_column else None,
        }

    def drift(self, *charted: str) -> Drift:
        facts = self.own.facts
        return detect_drift(
            self.own.answers,
            self.variables,
            position=facts["position"],
            seconds=facts["seconds"],
            planned=self.round.sample.size,
            charted=charted,
        )

    @cached_property
    def earlier(self) -> Round | None:
        """Where coders met these units before: the round named, or else the last closed one like that."""
        if self.round.retest_of or self._rows.facts["kind"].eq(Kind.RETEST.value).any():
            return self.round.retest_of
        again = self.round.assignments.filter(
            kind=Kind.REGULAR, unit=OuterRef("unit"), coder=OuterRef("coder")
        )
        for round_ in self.round.project.rounds.filter(pk__lt=self.round.pk).order_by("-pk"):
            done = round_.assignments.filter(kind=Kind.REGULAR, state=Assignment.State.DONE)
            if not round_.is_open and done.filter(Exists(again)).exists():
                return round_
        return None

    @property
    def of_first_codings(self) -> Snapshot:
        return self._of_earlier or self

    @cached_property
    def _of_earlier(self) -> Snapshot | None:
        return Snapshot(self.earlier) if self.earlier else None

    @cached_property
    def retested(self) -> list[Variable]:
        """The variables whose answers mean the same in both codings."""
        before = (self.earlier or self.round).codebook_version.codebook.by_name
        return [
            v
            for v in self.variables
            if v.name in before and (before[v.name].type, set(before[v.name].codes)) == (v.type, set(v.codes))
        ]

    @cached_property
    def retest(self) -> tuple[pd.DataFrame, pd.DataFrame] | None:
        """The first and the second codings of the units that a coder coded twice."""
        second = self._select(Kind.RETEST).answers
        if self.earlier and not len(second):
            second = self.own.answers
        if not len(second):
            return None
        first = self.of_first_codings._select(Kind.REGULAR).answers
        both = second.index.intersection(first.index)
        return (first.loc[both], second.loc[both]) if len(both) else None

    @cached_property
    def against_reference(self) -> tuple[pd.DataFrame, pd.DataFrame] | None:
        """The researcher's answers by unit, and the coders' codings of those units."""
        reference = self._select(Kind.REFERENCE).answers.droplevel("coder")
        if not len(reference):
            return None
        reference = reference[~reference.index.duplicated(keep="last")]
        codings = self._select(Kind.REGULAR, Kind.KNOWN).answers
        codings = codings[codings.index.isin(reference.index, level="unit") & ~codings.index.duplicated()]
        return (reference, codings) if len(codings) else None
