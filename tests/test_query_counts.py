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

SMALL = Size(units=72, coded=36, coders=3, variables=3, runs=2)
LARGER = Size(units=180, coded=45, coders=5, variables=5, runs=4)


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
            assert status in (200, 302, 410, 503), request.title
            counts[request.title] = len(queries)
        transaction.set_rollback(True)
    return counts


@pytest.mark.thorough
def test_more_units_coders_variables_rounds_and_runs_take_no_more_queries(db):
    small, larger = query_counts(SMALL, more_rounds=1), query_counts(LARGER, more_rounds=3)
    assert {title: (small[title], count) for title, count in larger.items() if count > small[title]} == {}
