"""A round's codings in memory. A process keeps the last few, and then fetches only what is new."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from django.db.models import Exists, OuterRef
from pydantic_core import from_json

from annotation.bulk import fetch_rows
from annotation.codings.frames import read_design
from annotation.models import Assignment, Coding, Member, Round
from annotation.reliability.stored import stamp_of
from assay.codebook import Variable
from assay.drift.detect import detect_drift
from assay.drift.results import Drift
from assay.reliability.results import Comparisons

Kind = Assignment.Kind
Result = TypeVar("Result")

_FACTS = {
    "id": "pk",
    "unit": "assignment__unit__key",
    "member": "assignment__coder_id",
    "kind": "assignment__kind",
    "position": "assignment__position",
    "seconds": "active_seconds",
}


@dataclass(frozen=True)
class Rows:
    """Codings that count: two frames with the same index."""

    facts: pd.DataFrame
    answers: pd.DataFrame


@dataclass
class _Kept:
    rows: Rows | None = None
    snapshot: "Snapshot | None" = None
    # By kind of comparison: what it was computed from, and the result.
    comparisons: dict[str, tuple[object, Comparisons]] = field(default_factory=dict)


@lru_cache(maxsize=3)
def _kept(round_id: int, created_at: object) -> _Kept:
    """SQLite may reuse an id, so the time is part of the key."""
    return _Kept()


def _rows(round_: Round) -> Rows:
    slot = _kept(round_.pk, round_.created_at)
    counting = Coding.objects.filter(assignment__round=round_, counts=True)
    if (kept := slot.rows) is None or kept.facts.empty:
        rows = _fetch(round_, counting)
    else:
        wanted = np.array([pk for (pk,) in fetch_rows(counting.values_list("pk"))], dtype=np.int64)
        missing = np.setdiff1d(wanted, kept.facts.index, assume_unique=True)
        still = np.isin(kept.facts.index, wanted)
        rows = kept if still.all() else Rows(kept.facts[still], kept.answers[still])
        if len(missing):
            # By id, not by range: a revision saved meanwhile must not join the one that it replaces.
            few = len(missing) <= 5000
            new = _fetch(round_, Coding.objects.filter(pk__in=missing.tolist()) if few else counting)
            parts = [rows, new] if few else [new]
            rows = Rows(pd.concat([p.facts for p in parts]), pd.concat([p.answers for p in parts]))
    # Databases return rows in any order, and the last digits of a sum depend on it.
    slot.rows = Rows(rows.facts.sort_index(), rows.answers.sort_index())
    return slot.rows


def _fetch(round_: Round, codings: Any) -> Rows:
    rows = fetch_rows(codings.values_list(*_FACTS.values(), "answers"))
    table = pd.DataFrame(rows, columns=[*_FACTS, "answers"], dtype=object)
    facts = table[list(_FACTS)].astype({"id": int, "member": int, "position": int, "seconds": float})
    facts = facts.astype({"kind": pd.CategoricalDtype(Kind.values)}).set_index("id")
    names = [variable.name for variable in round_.codebook_version.codebook.scored]
    answers = from_json(f"[{','.join(table['answers'])}]")
    return Rows(facts, pd.DataFrame(answers, index=facts.index, columns=names, dtype=object))


def latest_snapshot(round_: Round) -> "Snapshot":
    """The last one while nothing has changed, with all that it has worked out."""
    slot = _kept(round_.pk, round_.created_at)
    if (snapshot := slot.snapshot) is None or snapshot.stamp != stamp_of(round_):
        snapshot = slot.snapshot = Snapshot(round_)
    return snapshot


class Snapshot:
    """A round at one moment. It is never older than its stamp."""

    def __init__(self, round_: Round) -> None:
        self.round = round_
        self.stamp = stamp_of(round_)
        self.variables = round_.codebook_version.codebook.scored
        self._rows = _rows(round_)
        self._worked_out: dict[tuple[object, str], object] = {}
        self._names = dict(Member.with_incomplete.filter(project=round_.project).values_list("pk", "name"))

    def once(self, work: Callable[[pd.DataFrame, Variable], Result], variable: Variable) -> Result:
        """What `work` makes of the round's own answers to a variable."""
        if (work, variable.name) not in self._worked_out:
            self._worked_out[work, variable.name] = work(self.own.answers, variable)
        return cast(Result, self._worked_out[work, variable.name])

    def compared(
        self,
        compare: Callable[..., Comparisons],
        frames: Sequence[pd.DataFrame],
        variables: Sequence[Variable],
        design: dict[str, Any],
    ) -> Comparisons:
        """Most new codings enter no comparison, so the last result often still holds."""
        kept = _kept(self.round.pk, self.round.created_at).comparisons
        contents = [frame.to_json(orient="split", double_precision=15) for frame in frames]
        inputs = (contents, variables, self.round.project.cluster_column)
        known = kept.get(compare.__name__)
        if known is None or known[0] != inputs:
            known = kept[compare.__name__] = inputs, compare(*frames, variables, **design)
        return known[1]

    def _select(self, *kinds: Kind) -> Rows:
        chosen = self._rows.facts["kind"].isin([kind.value for kind in kinds]).to_numpy()
        facts, answers = self._rows.facts, self._rows.answers
        if not chosen.all():
            facts, answers = facts[chosen], answers[chosen]
        coders = facts["member"].map(self._names).astype(object)
        index = pd.MultiIndex.from_arrays([facts["unit"], coders], names=["unit", "coder"])
        return Rows(facts.set_axis(index), answers.set_axis(index))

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
    def of_first_codings(self) -> "Snapshot":
        return self._of_earlier or self

    @cached_property
    def _of_earlier(self) -> "Snapshot | None":
        return latest_snapshot(self.earlier) if self.earlier else None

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
