"""A plan from typed values, from a pilot, or from both."""

from collections.abc import Mapping

from pydantic import Field

from annotation.models import Member
from assay.simulation.plans import F1, Alpha, Plan, Preferences, Prevalence, Seconds, Study, Threshold
from assay.validation import validate
from evaluation.planning.pilot import Pilot, PilotChoice, read_pilot


class PlanQuestion(PilotChoice, Preferences):
    prevalence: Prevalence | None = None
    alpha: Alpha | None = None
    f1: F1 | None = None
    threshold: Threshold | None = None
    seconds_per_unit: Seconds | None = None


class ProjectPlan(Plan):
    pilot: Pilot | None = Field(description="What was read from the pilot round and run.")


def study_values(question: PlanQuestion, pilot: Pilot | None) -> Mapping[str, object]:
    typed = question.model_dump(include=set(Study.model_fields), exclude_none=True)
    return (pilot.values if pilot else {}) | typed


def plan_study(member: Member, question: PlanQuestion) -> ProjectPlan:
    from assay.simulation.planner import plan

    pilot = read_pilot(member, question)
    return ProjectPlan(**dict(plan(validate(Study, study_values(question, pilot)))), pilot=pilot)
