"""The list of gold sets, the form that starts one, and each one's overview."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse

from annotation.access import Can
from annotation.models import Member, Round
from assay.gold.rules import METHODS
from assay.scoring.results import METRIC_TITLES
from evaluation.gold.commitments import metrics_for
from evaluation.gold.finding import gold_set_of, visible_gold_sets
from evaluation.gold.options import CodeMapping, Rule
from evaluation.gold.pooling import Change, changes, newest_version, rounds_with_votes
from frontend.pages import paginate, project_page, show

SHORT_LIST = 30
RULE_TITLES = {
    "majority": "Majority: more than half",
    "plurality": "Plurality: the most votes",
    "median": "Median",
    "mean": "Mean",
    "dawid-skene": "Dawid-Skene: weigh coders",
}


def gold_sets(request: HttpRequest, member: Member) -> HttpResponse:
    page = paginate(request, visible_gold_sets(member).order_by("-pk"))
    return show(request, member, "gold/list.html", page=page)


def new_gold_set(request: HttpRequest, member: Member) -> HttpResponse:
    rounds = list(rounds_with_votes(member.project).select_related("sample"))
    if "chosen" in request.GET or "round" in request.GET:
        chosen = [round_ for round_ in rounds if str(round_.pk) in request.GET.getlist("round")]
    else:
        chosen = [round_ for round_ in rounds if round_.purpose == Round.Purpose.PRODUCTION] or rounds[-1:]
    variables = newest_version(chosen).codebook.scored if chosen else []
    rules = {
        variable.name: [
            (Rule(name=variable.name, method=method).model_dump_json(), RULE_TITLES[method])
            for method in METHODS[variable.type]
        ]
        for variable in variables
    }
    changed = [(change, _mapping_choices(change)) for change in changes(chosen, variables)]
    return show(request, member, "gold/new.html", rounds=rounds, chosen=chosen, rules=rules, changed=changed)


def _mapping_choices(change: Change) -> dict[str, list[tuple[str, str, bool]]]:
    """For each old category: the value, the title and whether it is preselected, of each new one."""
    if not (change.old and change.can_map):
        return {}
    # In a long list, a code that still exists is offered only itself: 200 lists of 200 would take megabytes.
    kept = {new.code: new for new in change.new.categories} if len(change.new.categories) > SHORT_LIST else {}
    return {
        f"{title} ({old})" if title != old else old: [
            (
                CodeMapping(
                    version=change.version, variable=change.new.name, old=old, new=new.code
                ).model_dump_json(),
                new.title,
                new.code == old,
            )
            for new in ([kept[old]] if old in kept else change.new.categories)
        ]
        for old, title in change.old.titles.items()
    }


def gold_set_page(request: HttpRequest, member: Member, gold_set_id: int) -> HttpResponse:
    gold_set = gold_set_of(member, gold_set_id)
    summary, evidence, fitness, targets = (
        gold_set.summary,
        gold_set.evidence,
        gold_set.fitness,
        gold_set.targets,
    )
    variables = [
        {
            "variable": variable,
            "summary": summary[variable.name],
            "evidence": evidence[variable.name],
            "fitness": fitness[variable.name],
            "target": targets.get(variable.name),
            "metrics": metrics_for(variable),
        }
        for variable in (gold_set.variables if gold_set.counted_at else [])
    ]
    return show(
        request,
        member,
        "gold/overview.html",
        gold_set=gold_set,
        variables=variables,
        counts=gold_set.units.aggregate(
            undecided=Count("pk", filter=Q(undecided=True)), test=Count("pk", filter=Q(is_test=True))
        ),
        rounds=gold_set.rounds.order_by("pk"),
        open_round=gold_set.rounds.filter(closed_at=None).first(),
        versions=list(visible_gold_sets(member).filter(name=gold_set.name).order_by("version")),
        metric_titles=METRIC_TITLES,
    )


urlpatterns = [
    project_page("gold-sets/", gold_sets, Can.MODEL, "gold-sets"),
    project_page("gold-sets/new/", new_gold_set, Can.SEE_ANSWERS, "new-gold-set"),
    project_page("gold-sets/<int:gold_set_id>/", gold_set_page, Can.MODEL, "gold-set"),
]
