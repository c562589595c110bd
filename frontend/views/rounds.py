from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import Can, blind_rounds
from annotation.models import Member, Round
from annotation.rounds.progress import round_progress, tallies
from annotation.rounds.remarks import remarks
from annotation.rounds.staffing import may_code
from annotation.rounds.training import training_record, training_results
from assay.gold.fitness import MIN_UNITS
from frontend.pages import paginate, project_page, show


def _candidates(member: Member) -> list[Member]:
    return sorted(may_code(member.project), key=Can.RESEARCH.allows)


def rounds(request: HttpRequest, member: Member) -> HttpResponse:
    listed = member.project.rounds.select_related("sample", "codebook_version").order_by("-pk")
    page = paginate(request, listed)
    record = training_record(member.project)
    return show(request, member, "rounds/list.html", page=page, tallies=tallies(page), record=record)


def new_round(request: HttpRequest, member: Member) -> HttpResponse:
    project, people = member.project, _candidates(member)
    earlier = project.rounds.order_by("-pk")
    return show(
        request,
        member,
        "rounds/new.html",
        usual_size=project.units.all()[:50].count(),
        advised=MIN_UNITS,
        versions=project.codebook_versions.order_by("-number").defer("content"),
        samples=project.samples.order_by("-pk"),
        people=people,
        researchers=[person for person in people if Can.RESEARCH.allows(person)],
        has_coders=not all(map(Can.RESEARCH.allows, people)),
        pass_marks=[percent / 100 for percent in range(50, 101, 5)],
        gates=earlier.exclude(pass_mark=None),
        repeatable=earlier.exclude(purpose__in=[Round.Purpose.TRAINING, Round.Purpose.RETEST]),
    )


def round_page(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(member.project.rounds, pk=round_id)
    progress = round_progress(round_)
    present = {coder.id: coder for coder in progress.coders if not coder.finished_at}
    context = {
        "round": round_,
        "progress": progress,
        "own": present.get(member.pk),
        "training": training_results(round_) if round_.is_training else None,
    }
    if request.GET.get("part") == "progress":
        return show(request, member, "rounds/progress.html", **context)
    return show(
        request,
        member,
        "rounds/round.html",
        **context,
        joiners=[person for person in _candidates(member) if person.pk not in present],
        has_reference=any(coder.is_reference for coder in present.values()),
        page=None if blind_rounds(member).exists() else paginate(request, remarks(round_), size=10),
    )


urlpatterns = [
    project_page("rounds/", rounds, Can.RESEARCH, "rounds"),
    project_page("rounds/new/", new_round, Can.RESEARCH, "new-round"),
    project_page("rounds/<int:round_id>/", round_page, Can.RESEARCH, "round"),
]
