"""GET /healthz: 200 when database, broker and workers are all there, and 503 when one is not."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from assay_jobs.leases import served_lanes
from assay_jobs.models import Job
from assay_jobs.registry import LANES

logger = logging.getLogger(__name__)

STARTED = time.monotonic()


def _database() -> str:
    Job.objects.exists()
    return "ok"


def _broker() -> str:
    # Without Redis the broker lives inside the embedded worker.
    if settings.REDIS_URL:
        from assay_jobs.celery import check_broker

        check_broker()
    return "ok"


def _worker() -> str:
    if served_lanes() >= set(LANES):
        return "ok"
    return "starting" if time.monotonic() - STARTED < settings.JOB_LEASE.total_seconds() else "down"


def _state(check: Callable[[], str]) -> str:
    try:
        return check()
    except Exception as error:
        logger.warning("Health check failed: %s", error)
        return "down"


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    parts = {"database": _state(_database), "broker": _state(_broker), "worker": _state(_worker)}
    healthy = "down" not in parts.values()
    return JsonResponse({"status": "ok" if healthy else "down", **parts}, status=200 if healthy else 503)
