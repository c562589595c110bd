"""Series and alerts for agreement, category shares and pace along each coder's sequence."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from assay.arrays import Floats, Integers, Mask
from assay.codebook import CANNOT_CODE, Variable
from assay.drift.events import Answers, Events
from assay.drift.results import (
    FALSE_ALARM_RATE,
    HIGH_VALUES,
    LOOK_EVERY,
    Agreed,
    Alert,
    CoderSeries,
    Drift,
    Measure,
    Series,
    ShareSeries,
    VariableSeries,
)
from assay.drift.scan import BLOCKS_PER_POINT, Sequences, Stretch, critical_z
from assay.errors import InputError
from assay.formatting import percent

_PART_OF_RATE: dict[Measure, float] = {"agreement": 0.7, "share": 0.2, "pace": 0.1}
# Everyone gets faster with practice, so only a fall to this part of the earlier time is an alert.
RUSHED = 0.4
# With this part of a stretch compared with one partner, nothing shows which of the two changed.
ONE_PARTNER = 0.8


def detect_drift(
    codings: pd.DataFrame,
    variables: Sequence[Variable],
    *,
    position: ArrayLike,
    seconds: ArrayLike | None = None,
    planned: int = 0,
    charted: Collection[str] | None = None,
) -> Drift:
    """Look for changes along each coder's own sequence.

    `position` and `seconds` run parallel to the rows of `codings`. Only the order of a coder's
    positions matters, and seconds may be NaN. `planned` is the most units that one coder will have
    coded in the end. Given that, a steady team raises an alert in at most 5% of rounds, however often
    this is called while they work. Category shares get their series only for the variables in
    `charted`, if that is given; the alerts stay the same.
    """
    order = np.asarray(position, dtype=float)
    times = np.full(len(codings), np.nan) if seconds is None else np.asarray(seconds, dtype=float)
    if order.shape != (len(codings),) or times.shape != order.shape or np.isnan(order).any():
        raise InputError("Drift needs one position for each coding, and one time if times are given.")
    too_short = f"Drift shows once a coder has coded {2 * LOOK_EVERY} units."
    if codings.empty:
        return Drift(alerts=[], coders={}, looks=planned // LOOK_EVERY, reason=too_short)

    team = _Team(codings, order, planned)
    sequences = team.sequences
    columns = [Answers(codings[v.name], v, team.unit) for v in variables if v.is_scored]
    shares = [dict(answers.shares()) for answers in columns]
    agreement_z = team.critical("agreement", len(columns))
    share_z = team.critical("share", 2 * sum(map(len, shares)))

    alerts = list(team.pace_alerts(times))
    series: list[dict[str, VariableSeries]] = [{} for _ in team.names]
    for answers, uses in zip(columns, shares, strict=True):
        outvoted = answers.outvoted(answers.given)
        alerts += team.agreement_alerts(answers, outvoted, agreement_z)
        agreed = outvoted.opposite()
        agreement = team.series(agreed.happened, agreed.counted)
        use_series = {}
        for code, events in uses.items():
            alerts += team.share_alerts(answers, code, events, share_z)
            if charted is None or answers.variable.name in charted:
                others = _Others(answers, events)
                own = team.series(events.happened, events.counted)
                use_series[code] = own, team.series(others.share, others.counted)
        for coder, by_variable in enumerate(series):
            share, units = agreed.rate(sequences.rows[coder])
            by_variable[answers.variable.name] = VariableSeries(
                overall=Agreed(share=share if units else None, units=units),
                agreement=agreement[coder],
                shares={c: ShareSeries(own=a[coder], others=b[coder]) for c, (a, b) in use_series.items()},
            )
    return Drift(
        alerts=sorted(alerts, key=lambda alert: -alert.z),
        coders={name: team.coder_series(i, times, series[i]) for i, name in enumerate(team.names)},
        looks=team.looks,
        reason=too_short if sequences.looks.max() < 2 else None,
    )


class _Others:
    """How often an event happened to the other coders of the same units."""

    def __init__(self, answers: Answers, events: Events, *, at_least: int = 1) -> None:
        coders = answers.sum_of_others(events.counted)
        self.counted = events.counted & (coders >= at_least)
        self.share = answers.sum_of_others(events.happened) / np.maximum(coders, 1) * self.counted
        self._events = events

    def changed_too(self, stretch: Stretch) -> bool:
        """Whether they show at least half of the change, which then lies in the units or the whole team."""
        (before, _), (during, units) = self._events.rate(stretch.before), self._events.rate(stretch.during)
        shared_before, shared = (rows[self.counted[rows]] for rows in (stretch.before, stretch.during))
        if not len(shared_before) or 2 * len(shared) < units:
            return False
        return bool((self.share[shared].mean() - self.share[shared_before].mean()) / (during - before) >= 0.5)


class _Team:
    def __init__(self, codings: pd.DataFrame, position: Floats, planned: int) -> None:
        self.unit, _ = pd.factorize(codings.index.get_level_values("unit"))
        coder, names = pd.factorize(codings.index.get_level_values("coder"), sort=True)
        self.names: list[str] = names.tolist()
        self.sequences = Sequences(coder, position)
        self.looks = max(planned // LOOK_EVERY, int(self.sequences.looks.max()))

    def critical(self, measure: Measure, per_coder: int) -> float:
        rate = FALSE_ALARM_RATE * _PART_OF_RATE[measure]
        return critical_z(rate, sequences=per_coder * len(self.names), looks=self.looks)

    def series(self, events: Mask | Floats, counted: Mask) -> list[Series]:
        return self.sequences.series(self.sequences.totals(events), self.sequences.totals(counted))

    def changes(self, events: Events, critical: float, *, two_sided: bool = False) -> list[Stretch]:
        happened, counted = self.sequences.totals(events.happened), self.sequences.totals(events.counted)
        return self.sequences.changes(happened, counted, critical, two_sided=two_sided)

    def agreement_alerts(self, answers: Answers, outvoted: Events, critical: float) -> Iterator[Alert]:
        """One coder's drift lowers everyone's agreement, so the rest are tested again without them."""
        among = answers.given
        while found := self.changes(outvoted, critical):
            stretch = found[0]
            named = self._who_changed(stretch, answers, outvoted)
            agreed = outvoted.opposite()
            lead = {1: "Agreement with the others", 2: "Their agreement"}.get(len(named), "Team agreement")
            note = "" if len(named) == 1 else " The codings do not show who changed, or if the units did."
            subject = f"{lead} on “{answers.variable.name}”"
            yield self._rate_alert("agreement", stretch, named, agreed, subject, answers.variable, note=note)
            among = among & ~np.isin(self.sequences.coder, named)
            outvoted = answers.outvoted(among)

    def _who_changed(self, stretch: Stretch, answers: Answers, outvoted: Events) -> list[int]:
        compared = outvoted.counted & np.isin(self.unit, self.unit[stretch.during])
        codings = np.bincount(self.sequences.coder[compared])
        codings[stretch.coder] = 0
        if codings.max() >= ONE_PARTNER * codings.sum():
            return sorted([stretch.coder, int(codings.argmax())])
        if _Others(answers, outvoted, at_least=2).changed_too(stretch):
            return sorted([stretch.coder, *np.flatnonzero(codings).tolist()])
        return [stretch.coder]

    def share_alerts(self, answers: Answers, code: str, events: Events, critical: float) -> Iterator[Alert]:
        variable = answers.variable
        for stretch in self.changes(events, critical, two_sided=True):
            if not _Others(answers, events).changed_too(stretch):
                subject = f"The share of {_category_phrase(variable, code)} in “{variable.name}”"
                yield self._rate_alert("share", stretch, [stretch.coder], events, subject, variable, code)

    def pace_alerts(self, seconds: Floats) -> Iterator[Alert]:
        timed = ~np.isnan(seconds)
        usual = np.array([_median(seconds[rows]) or 0 for rows in self.sequences.rows])
        quick = Events(seconds <= usual[self.sequences.coder], timed)
        for stretch in self.changes(quick, self.critical("pace", 1)):
            parts = [seconds[rows[timed[rows]]] for rows in (stretch.before, stretch.during, stretch.after)]
            before, during, after = ((_median(part) or 0, len(part)) for part in parts)
            if during[0] <= RUSHED * before[0]:
                message = f"The median time for a unit fell from {before[0]:.1f} s to {during[0]:.1f} s"
                yield self._alert("pace", stretch, [stretch.coder], (before, during, after), message)

    def _rate_alert(
        self,
        measure: Measure,
        stretch: Stretch,
        named: list[int],
        events: Events,
        subject: str,
        variable: Variable,
        category: str | None = None,
        note: str = "",
    ) -> Alert:
        levels = [events.rate(rows) for rows in (stretch.before, stretch.during, stretch.after)]
        before, during = levels[0][0], levels[1][0]
        message = (
            f"{subject} {'rose' if during > before else 'fell'} from {percent(before)} to {percent(during)}"
        )
        return self._alert(
            measure, stretch, named, levels, message, note, variable=variable.name, category=category
        )

    def _alert(
        self,
        measure: Measure,
        stretch: Stretch,
        named: list[int],
        levels: Sequence[tuple[float, int]],
        message: str,
        note: str = "",
        **about: Any,
    ) -> Alert:
        (before, units_before), (during, units_during), (after, units_after) = levels
        recovered = units_after >= 2 * LOOK_EVERY and (after - before) / (during - before) < 0.25
        when = f"after about {stretch.first - 1:,} units"
        if recovered:
            when = f"in units {stretch.first:,} to {stretch.last:,}, and has recovered"
        return Alert(
            measure=measure,
            coders=[self.names[coder] for coder in named],
            along=self.names[stretch.coder],
            first=stretch.first,
            last=stretch.last,
            before=before,
            during=during,
            units_before=units_before,
            units_during=units_during,
            recovered=recovered,
            z=stretch.z,
            message=f"{message} {when}.{note}",
            **about,
        )

    def coder_series(self, coder: int, seconds: Floats, variables: dict[str, VariableSeries]) -> CoderSeries:
        sequences = self.sequences
        rows: Integers = sequences.rows[coder]
        edges = [sequences.edge(coder, block) for block in range(sequences.blocks[coder] + 1)]
        starts = [edges[max(block - BLOCKS_PER_POINT, 0)] for block in range(1, len(edges))]
        return CoderSeries(
            units=len(rows),
            window=int(BLOCKS_PER_POINT * sequences.block_size[coder]),
            positions=edges[1:],
            seconds=[_median(seconds[rows[a:b]]) for a, b in zip(starts, edges[1:], strict=True)],
            variables=variables,
        )


def _category_phrase(variable: Variable, code: str) -> str:
    special = {HIGH_VALUES: "values above the median", CANNOT_CODE: "“cannot code”"}
    return special.get(code) or f"“{variable.titles[code]}”"


def _median(seconds: Floats) -> float | None:
    timed = seconds[~np.isnan(seconds)]
    return round(float(np.median(timed)), 2) if len(timed) else None
