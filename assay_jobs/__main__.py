"""`python -m assay_jobs LANE...` is one worker process. It ends when its standard input closes."""

import sys

import django
from django.conf import settings

# The API framework is an app only for its reference page, and a worker is smaller without it.
settings.INSTALLED_APPS.remove("ninja")
django.setup()

from assay_jobs.worker import LaneWorker  # noqa: E402  (it needs the models)

LaneWorker(sys.argv[1:]).start()
