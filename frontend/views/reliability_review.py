"""The units behind a figure, the team's meeting, and a coder's own feedback."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation.access import Can
from annotation.models import Assignment, Member
from annotation.reliability.feedback import feedback_for, released_round
from annotation.reliability.results import RoundReliability
from annotation.reliability.stored import visible_round, watch
from annotation.reliability.units import Case, ShownCoding, UnitQuery, find_cases
from annotation.reliability.wording import describe, spell
from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Variable
from assay.validation import validate
from frontend.pages import project_page, show

_KINDS = {
    Assignment.Kind.RETEST: "retest",
    Assignment.Kind.KNOWN: "known-answer check",
    Assignment.Kind.TIE_BREAK: "tie-break",
    Assignment.Kind.REFERENCE: "researcher's answer",
}


def _cases(request: HttpRequest, member: Member, round_id: int, template: str) -> HttpResponse:
    round_ = visible_round(member, round_id)
    given = {
        key: values if key in ("coder", "category") else values[-1]
        for key, values in request.GET.lists()
        if key in UnitQuery.model_fields and any(values)
    }
    query = validate(UnitQuery, given)
    cases = find_cases(round_, query)
    by_name = round_.codebook_version.codebook.by_name
    following = query.offset + query.limit
    return show(
        request,
        member,
        template,
        round=round_,
        query=query,
        heading=describe(query, by_name.get(query.variable or "")),
        count=cases.count,
        cases=[_present(case, by_name[case.variable]) for case in cases.items],
        previous=str(max(query.offset - query.limit, 0)) if query.offset else None,
        following=following if following < cases.count else None,
    )


def _present(case: Case, variable: Variable) -> dict[str, Any]:
    """Codings are grouped by answer, the most frequent first."""
    groups: dict[str, list[tuple[ShownCoding, str]]] = {}
    for coding in case.codings:
        tag = "earlier round" if coding.earlier else _KINDS.get(coding.kind, "")
        groups.setdefault(spell(coding.answer, variable), []).append((coding, tag))
    agreed = case.discussion.agreed if case.discussion else None
    used = [code for coding in case.codings for code in _codes(coding.answer)]
    # In a long list, the answers that were given get the number keys.
    codes = variable.codes if len(variable.codes) < 9 else sorted(variable.codes, key=lambda c: c not in used)
    if variable.type != "multilabel":
        codes += [CANNOT_CODE, NOT_APPLICABLE] if variable.filter else [CANNOT_CODE]
    return {
        "case": case,
        "variable": variable,
        "groups": sorted(groups.items(), key=lambda group: -len(group[1])),
        "agreed": "" if agreed is None else spell(agreed, variable),
        "choices": [(code, spell(code, variable), code in _codes(agreed)) for code in codes],
    }


def _codes(answer: object) -> list[object]:
    return answer if isinstance(answer, list) else [answer]


def units(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    return _cases(request, member, round_id, "reliability/units.html")


def review(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    return _cases(request, member, round_id, "reliability/review.html")


def feedback(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = released_round(member, round_id)
    if not (look := watch(round_, RoundReliability)).current:
        return show(request, member, "reliability/feedback.html", round=round_, look=look)
    own = feedback_for(member, round_)
    by_name = round_.codebook_version.codebook.by_name
    lessons = [
        {"lesson": lesson, "question": by_name[lesson.variable].question}
        | {
            part: spell(answer, by_name[lesson.variable])
            for part in ("own", "researcher", "agreed")
            if (answer := getattr(lesson, part)) is not None
        }
        for lesson in own.lessons
    ]
    return show(request, member, "reliability/feedback.html", round=round_, feedback=own, lessons=lessons)


urlpatterns = [
    project_page("reliability/<int:round_id>/units/", units, Can.SEE_ANSWERS, "reliability-units"),
    project_page("reliability/<int:round_id>/review/", review, Can.SEE_ANSWERS, "review"),
    project_page("feedback/<int:round_id>/", feedback, Can.CODE, "feedback"),
]
