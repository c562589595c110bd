"""The real settings, on a data folder of their own. DATABASE_URL runs the tests on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["ASSAY_DATA"] = tempfile.mkdtemp(prefix="assay-tests-")
atexit.register(shutil.rmtree, os.environ["ASSAY_DATA"], ignore_errors=True)

from assay_site.settings import *  # noqa: E402, F403
from assay_site.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that tests with threads meet the real locks.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

# In-process tests run jobs with `run_jobs`. Tests that start a real server pass REDIS_URL on to it.
REDIS_URL = ""
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
