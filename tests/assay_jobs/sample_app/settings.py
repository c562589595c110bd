"""Settings for a real worker that knows the sample tasks."""

from assay_site.settings import *  # noqa: F403
from assay_site.settings import INSTALLED_APPS

INSTALLED_APPS.append("tests.assay_jobs.sample_app")
