from collections import Counter
from functools import cached_property
from typing import Any, cast

from django.db import models
from django.db.models import Q

from annotation.guards import Guard
from annotation.models import CodebookVersion, Imported, Member, Project, Round, Unit
from assay.codebook import Answers, Variable
from assay.errors import InputError
from assay.gold.fitness import Fitness, Sampling, assess_fitness
from assay.gold.outcomes import Outcome
from assay.gold.rules import VariableSummary
from assay.scoring.options import Target
from assay_jobs.models import Job
from evaluation.gold.records import Evidence

_UNCHANGING = "A frozen gold set does not change."


def _in_frozen_set(row: str) -> str:
    return f"(SELECT frozen_at FROM evaluation_goldset WHERE id = {row}.gold_set_id) IS NOT NULL"


class GoldSet(Imported):
    """A draft until it is frozen. Its versions share a name."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="gold_sets")
    name = models.CharField(max_length=200)
    version = models.PositiveIntegerField(default=1)
    corrects = models.OneToOneField("self", models.CASCADE, null=True, related_name="correction")
    correction_note = models.TextField(blank=True)
    codebook_version = models.ForeignKey(CodebookVersion, models.RESTRICT, related_name="gold_sets")
    rounds: models.ManyToManyField[Round, GoldRound] = models.ManyToManyField(
        Round, through="GoldRound", related_name="gold_sets"
    )
    # By variable: its rule, or null where the labels were imported.
    methods = models.JSONField()
    mappings = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    # Null while the units are being written.
    counted_at = models.DateTimeField(null=True)
    sampling = models.CharField(max_length=20, default="unknown")
    # By variable: a VariableSummary, and its Evidence.
    summary_data = models.JSONField(default=dict)
    evidence_data = models.JSONField(default=dict)
    # Sentences on what was left out.
    notes = models.JSONField(default=list)

    frozen_at = models.DateTimeField(null=True)
    content_hash = models.CharField(max_length=64, blank=True)
    test_share = models.FloatField(null=True)
    split_seed = models.BigIntegerField(null=True)

    # These three are kept the same in all versions.
    target_data = models.JSONField(default=dict)
    first_scored_at = models.DateTimeField(null=True)
    revealed_at = models.DateTimeField(null=True)

    guards = [
        Guard(
            "UPDATE OF name, version, corrects_id, correction_note, codebook_version_id, methods, mappings, "
            "counted_at, sampling, summary_data, evidence_data, notes, frozen_at, content_hash, test_share, "
            "split_seed",
            _UNCHANGING,
            when="OLD.frozen_at IS NOT NULL",
        ),
        Guard(
            "UPDATE OF target_data, first_scored_at",
            "Thresholds do not change once a run is scored.",
            when="OLD.first_scored_at IS NOT NULL",
        ),
        Guard("UPDATE OF revealed_at", "Test scores stay revealed.", when="OLD.revealed_at IS NOT NULL"),
    ]

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="gold_version_once"),
            models.CheckConstraint(
                condition=Q(frozen_at=None) | ~Q(content_hash=""), name="frozen_gold_has_hash"
            ),
        ]

    @property
    def title(self) -> str:
        return self.name if self.version == 1 else f"{self.name}, version {self.version}"

    @property
    def is_frozen(self) -> bool:
        return self.frozen_at is not None

    @property
    def is_imported(self) -> bool:
        return None in self.methods.values()

    @property
    def is_random(self) -> bool:
        """Whether each unit had a known chance to be drawn."""
        return self.sampling in ("random", "weighted")

    @property
    def is_sealed(self) -> bool:
        """Whether scores on the test part must stay hidden."""
        return self.test_share is not None and self.revealed_at is None

    @property
    def is_busy(self) -> bool:
        return self.job is not None and not self.job.finished

    @property
    def is_behind(self) -> bool:
        """Whether its rounds may hold votes that came after the last count."""
        if self.counted_at is None:
            return True
        return self.rounds.filter(Q(closed_at=None) | Q(closed_at__gte=self.counted_at)).exists()

    @property
    def undecided_units(self) -> int:
        return self.units.filter(undecided=True).count()

    @property
    def versions(self) -> models.QuerySet[GoldSet]:
        return GoldSet.objects.filter(project_id=self.project_id, name=self.name).order_by("version")

    @cached_property
    def variables(self) -> list[Variable]:
        """In codebook order. An import may lack a variable's filter, which then does not apply."""
        return [
            variable.model_copy(update={"filter": None})
            if variable.filter and variable.filter.variable not in self.methods
            else variable
            for variable in self.codebook_version.codebook.variables
            if variable.name in self.methods
        ]

    def variable(self, name: str) -> Variable:
        for variable in self.variables:
            if variable.name == name:
                return variable
        raise InputError(f"The gold set has no variable “{name}”.")

    @property
    def summary(self) -> dict[str, VariableSummary]:
        return {name: VariableSummary(**data) for name, data in self._in_order(self.summary_data)}

    @property
    def evidence(self) -> dict[str, Evidence]:
        return {name: Evidence(**data) for name, data in self._in_order(self.evidence_data)}

    @property
    def targets(self) -> dict[str, Target]:
        return {name: Target(**data) for name, data in self._in_order(self.target_data)}

    @property
    def fitness(self) -> dict[str, Fitness]:
        summary, sampling = self.summary, cast(Sampling, self.sampling)
        return {
            name: assess_fitness(
                summary[name],
                alpha=found.alpha,
                sampling=sampling,
                drifting_coders=found.drifting_coders,
                in_file_order=found.in_file_order,
                test_share=self.test_share,
            )
            for name, found in self.evidence.items()
        }

    @property
    def verdicts(self) -> dict[str, int]:
        """The number of variables with each verdict of fitness."""
        return dict(Counter(fitness.verdict for fitness in self.fitness.values()))

    @property
    def size(self) -> int:
        return next((summary["units"] for summary in self.summary_data.values()), 0)

    def _in_order(self, by_name: dict[str, Any]) -> list[tuple[str, Any]]:
        # PostgreSQL does not keep the order of JSON keys.
        return [(each.name, by_name[each.name]) for each in self.variables if each.name in by_name]


class GoldRound(models.Model):
    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="round_links")
    # Only an open round with no codings can be deleted, so no vote goes with it.
    round = models.ForeignKey(Round, models.CASCADE, related_name="+")
    is_tie_break = models.BooleanField(default=False)

    guards = [Guard("UPDATE", _UNCHANGING), Guard("INSERT", _UNCHANGING, when=_in_frozen_set("NEW"))]


class GoldUnit(models.Model):
    """One unit's labels, with a copy of the votes and of the sampling design that they rest on."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="units", db_index=False)
    unit = models.ForeignKey(Unit, models.RESTRICT, related_name="gold_units")
    probability = models.FloatField(null=True)
    stratum = models.TextField(blank=True)
    cluster = models.TextField(blank=True)
    is_test = models.BooleanField(default=False)
    # By coder's name, their answers. `tie_breakers` names those who were asked because of a tie.
    votes = models.JSONField(default=dict)
    tie_breakers = models.JSONField(default=list)
    # By variable, [label, how it was decided].
    outcome_data = models.JSONField()
    # The same for what the votes alone gave, where a filter or an adjudicator overruled them.
    overruled = models.JSONField(default=dict)
    undecided = models.BooleanField(default=False)

    guards = [
        Guard("UPDATE", _UNCHANGING, when=f"({_in_frozen_set('OLD')} OR {_in_frozen_set('NEW')})"),
        Guard("INSERT", _UNCHANGING, when=_in_frozen_set("NEW")),
    ]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold_set", "unit"], name="gold_unit_once")]
        indexes = [models.Index(fields=["gold_set", "unit"], condition=Q(undecided=True), name="gold_queue")]

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {name: Outcome(*pair) for name, pair in self.outcome_data.items()}

    @property
    def nameless_votes(self) -> list[Answers]:
        """Sorted by answer, so that a column is not the same coder from unit to unit."""
        return sorted(self.votes.values(), key=repr)


class Adjudication(models.Model):
    """A researcher's decision on one label. The newest holds, and a null label withdraws the ones before."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="adjudications", db_index=False)
    unit = models.ForeignKey(Unit, models.RESTRICT, related_name="+")
    variable = models.CharField(max_length=200)
    label = models.JSONField(null=True)
    reason = models.TextField()
    member = models.ForeignKey(Member, models.RESTRICT, related_name="+")
    at = models.DateTimeField()

    guards = [
        Guard("UPDATE", "A decision is replaced, never changed."),
        Guard("INSERT", _UNCHANGING, when=_in_frozen_set("NEW")),
    ]

    class Meta:
        indexes = [models.Index(fields=["gold_set", "unit"], name="adjudications_of_unit")]
