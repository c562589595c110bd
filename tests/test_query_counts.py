"""No page or endpoint that reads may make more queries because a study is larger."""

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from assay_jobs.running import run_jobs
from tests.clients import page_client
from tests.generated import Size
from tests.gold import frozen_gold
from tests.sized_study import SizedStudy, requests_to

SMALL = Size(units=120, coded=60, coders=3, variables=3, runs=2)
LARGER = Size(units=225, coded=75, coders=5, variables=5, runs=4)
# The study has no numeric variable to plot, no unspent link and no worker.
REFUSED = {"GET API/scores/{score}/chart/?kind=plot", "GET /setup/spent/", "GET /healthz"}
# These read a row or two for each round or gold set, and may make this many queries for it.
PER_ROUND = {
    "GET API/gold-sets/": 1,
    "GET API/imports/{codings}/preview/": 1,
    "GET PAGE/imports/{codings}/": 1,
    "GET API/exports/codings/": 3,  # it also reads in batches
    "GET API/exports/scores/": 2,
    "GET PAGE/": 3,
    "GET PAGE/reliability/": 3,
    **{f"GET API/reliability/{path}": 3 for path in ("", "table/", "chart/")},
}


def query_counts(size, more_rounds):
    with transaction.atomic():
        made = SizedStudy(size).finish()
        study = made.study
        for unit in study.add_units(more_rounds):
            round_ = study.add_round([(unit, coder, made.values["answers"]) for coder in study.coders])
            frozen_gold(study, [round_])
        counts = {}
        for request in (request for request in requests_to(made.values) if request.route.method == "GET"):
            client = page_client(User.objects.get(username=request.user))
            request.send(client)  # the first stores what later ones read
            run_jobs()
            with CaptureQueriesContext(connection) as queries:
                status = request.send(client)
            assert status in (200, 302) or request.title in REFUSED, request.title
            counts[request.title] = len(queries)
        transaction.set_rollback(True)
    return counts


@pytest.mark.thorough
def test_a_larger_study_takes_no_more_queries(db):
    small, larger = query_counts(SMALL, more_rounds=1), query_counts(LARGER, more_rounds=3)
    allowed = {title: n + 2 * PER_ROUND.get(title, 0) for title, n in small.items()}
    grown = [f"{title}: {small[title]} to {n}" for title, n in larger.items() if n > allowed[title]]
    assert not grown, "\n".join(grown)
