"""Settings, read from the environment. docs/deployment.md describes each variable."""

import re
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import environ
from django.utils.csp import CSP

from assay.errors import InputError
from assay_site import data_folder, static_files

env = environ.Env()

DATA_DIR = data_folder.create(data_folder.locate())
SECRET_KEY = env.str("ASSAY_SECRET_KEY", "") or data_folder.secret_key(DATA_DIR)
DEBUG = env.bool("ASSAY_DEBUG", False)
REDIS_URL: str = env.str("REDIS_URL", "")
JOB_LEASE = timedelta(seconds=env.float("ASSAY_JOB_LEASE_SECONDS", 15))
PUBLIC_URL: str = env.str("ASSAY_URL", "").rstrip("/")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "ninja",
    "django_htmx",
    "axes",
    "assay_jobs",
    "annotation",
    "evaluation",
    "frontend",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "assay_site.middleware.api_refusals_as_json",
    "assay_site.middleware.StorageErrors",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]
NINJA_PAGINATION_CLASS = "annotation.api.paging.BoundedPages"
ROOT_URLCONF = "assay_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["frontend.templatetags.assay", "django.contrib.humanize.templatetags.humanize"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
USE_I18N = False
TIME_ZONE = env.str("ASSAY_TIME_ZONE", "UTC")

# Database

_database: dict[str, Any]
if env.str("DATABASE_URL", ""):
    _database = env.db()
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / data_folder.DATABASE}
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once if another has written meanwhile.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # With the default cache of 2 MB, a large round's indexes spill, and it takes twice as long to open.
        # A statement that inserts many rows keeps a journal, which would otherwise be a file.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864; "
        "PRAGMA cache_size=-32768; PRAGMA temp_store=MEMORY",
    }
else:
    # For annotation/sql.py alone: the ORM's cursors prepare nothing, so large queries get plans of their own.
    _database.setdefault("OPTIONS", {})["prepare_threshold"] = 2
DATABASES: dict[str, dict[str, Any]] = {
    "default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
}

# Files

MEDIA_ROOT = DATA_DIR / data_folder.FILES
MAX_UPLOAD_BYTES = 1024**3
# A JSON body is parsed in memory, so its limit is lower than a file's.
DATA_UPLOAD_MAX_MEMORY_SIZE = 256 * 1024**2

STATIC_URL = f"/static/{static_files.fingerprint('frontend', 'ninja', 'django_htmx')}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False
WHITENOISE_MAX_AGE = 0 if DEBUG else 365 * 24 * 3600

# Accounts

SESSION_ENGINE = "annotation.accounts.sessions"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "annotation.accounts.backend.Accounts"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# By name and address together: a class behind one router is not locked out by one student's typos.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_RETRY_AFTER_HEADER = True
TOKEN_REQUESTS_PER_MINUTE = env.int("ASSAY_TOKEN_REQUESTS_PER_MINUTE", 30_000)
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

# Addresses and HTTPS

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = list(LOOPBACK_HOSTS)
if PUBLIC_URL:
    if not re.fullmatch(r"https?://[^/?#\s]+", PUBLIC_URL):
        raise InputError("ASSAY_URL must be an address with no path, such as https://assay.example.edu")
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
elif env.bool("ASSAY_ANY_HOST", False):
    ALLOWED_HOSTS = ["*"]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# No inline script or style, and no other host. A response with its own policy keeps it.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": env.str("ASSAY_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        # Its traceback advises a setting that Assay does not read. `bad_request` logs the right one.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
