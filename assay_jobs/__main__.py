"""`python -m assay_jobs LANE...` is one worker process. It ends when its standard input closes."""

import sys

import django

django.setup()

from assay_jobs.worker import LaneWorker  # noqa: E402  (it needs the models)

LaneWorker(sys.argv[1:]).start()
