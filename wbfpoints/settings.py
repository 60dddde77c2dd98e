"""Django's settings. docs/commands.md lists the variables that change them."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from wbfpoints import __version__, environment, logs, private_files

# Lets generic classes such as ModelAdmin[Event] be subscripted at run time.
django_stubs_ext.monkeypatch()

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

VERSION = __version__
DATA_FOLDER = environment.data_folder()
UPLOADS_FOLDER = Path(os.environ.get("WBFPOINTS_UPLOADS") or DATA_FOLDER / "uploads")
SECRET_KEY = environment.secret_key(DATA_FOLDER)
DEBUG = False
DATABASES = {"default": environment.database(DATA_FOLDER)}
private_files.keep_private(DATA_FOLDER, UPLOADS_FOLDER, DATABASES["default"])
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SITE_URL = (os.environ.get("WBFPOINTS_URL") or "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(SITE_URL).hostname or "localhost"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz(/deep)?$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "wbfpoints",
    "registry",
    "titles",
    "titles.wizard",
    "registry.apps.DeskConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "crispy_forms",
    "crispy_bootstrap5",
    "django_tables2",
    "ninja",  # serves the API's documentation from here, not from a CDN
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "registry.web.languages.follow_reader",
    "registry.web.page_cache.PageCache",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "registry.api.problems.ProblemsAsJson",
    "registry.web.middleware.refuse_nul",
    "registry.web.middleware.sign_out_regardless",
    "registry.web.middleware.LimitWriters",
    "registry.web.sessions.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
PAGE_CACHE_SECONDS = 30
# In each web process. Writers and public downloads mostly wait, and together must leave threads for pages.
WEB_THREADS, MOST_WRITERS, MOST_DOWNLOADS = 16, 5, 8
WRITERS_WAIT_SECONDS = float(os.environ.get("WBFPOINTS_WAIT_SECONDS") or 15)
ROOT_URLCONF = "wbfpoints.urls"
WSGI_APPLICATION = "wbfpoints.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "registry.web.middleware.installation",
                "titles.public.rules.scheme_context",
                "titles.wizard.public.layout",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "registry.templatetags.words",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"  # so that `templates/` can replace a widget's
CRISPY_ALLOWED_TEMPLATE_PACKS = CRISPY_TEMPLATE_PACK = "bootstrap5"
DJANGO_TABLES2_TEMPLATE = "parts/table.html"
DJANGO_TABLES2_TABLE_ATTRS = {"class": "list"}

STATIC_URL = "/static/"
MANUAL = _ASSETS / "docs"
STATICFILES_DIRS = [_ASSETS / "static"]
# Served from where they are installed, so there is no collectstatic step to forget.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600
# For certificates: ours, then any more that the operator has installed, such as for Chinese.
FONT_FOLDERS = [_ASSETS / "static/vendor/noto", DATA_FOLDER / "fonts", Path("/usr/share/fonts/opentype/noto")]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],  # Bootstrap draws its form controls with data: images
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
CSRF_FAILURE_VIEW = "registry.web.errors.stale_form"

DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024 * 1024  # JSON or a pasted table; files have their own limit
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500  # years of past results; each may be an open file while the request lasts
API_REQUESTS_A_MINUTE = int(os.environ.get("WBFPOINTS_API_RATE") or 300)

SESSION_ENGINE = "registry.web.sessions"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "signed-in"
LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "django.contrib.auth.backends.ModelBackend",
]
ACCOUNT_ADAPTER = "registry.signin.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
# The secretary vouches for an address by inviting it.
ACCOUNT_EMAIL_VERIFICATION = "none"
MFA_ALLOW_UNVERIFIED_EMAIL = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = True
PASSWORD_RESET_TIMEOUT = 3 * 3600
MFA_ADAPTER = "registry.signin.adapters.CodesAdapter"
MFA_TOTP_TOLERANCE = 1
# A site with a public address stands behind one proxy, which says who the client is.
ALLAUTH_TRUSTED_PROXY_COUNT = 1 if os.environ.get("WBFPOINTS_URL") else 0
REDIS_URL = os.environ.get("REDIS_URL", "")
CACHES = {
    # Counts failed sign-ins for all processes, whether or not Redis is up.
    "default": {
        "BACKEND": "registry.core.write_limit.DatabaseCache",
        "LOCATION": "wbfpoints_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    # These two hold jobs' progress and count the API's requests. Neither may wait for the database's write lock.
    "redis": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_connect_timeout": 0.5, "socket_timeout": 0.5},
    },
    "process": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}},
}
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]

globals().update(_mail := environment.mail())
MAIL_FOLDER = None if _mail else DATA_FOLDER / "mail"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("WBFPOINTS_FROM") or f"masterpoints@{urlsplit(SITE_URL).hostname}"

LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("es", "Español"), ("fr", "Français"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
FORMAT_MODULE_PATH = "wbfpoints.locale_formats"
TIME_ZONE = "UTC"
USE_TZ = True

CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 1, "socket_timeout": 10} if REDIS_URL else {"polling_interval": 0.2}
)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
# A worker takes both queues unless it is given `--queues`.
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in ("celery", "mail")}
CELERY_TASK_ROUTES = {"registry.tasks.send_mail": {"queue": "mail"}}
CELERY_BEAT_SCHEDULER = "registry.tasks:Scheduler"
JOB_SWEEP_SECONDS = float(os.environ.get("WBFPOINTS_SWEEP_SECONDS") or 15)
JOB_LEASE_SECONDS = float(os.environ.get("WBFPOINTS_LEASE_SECONDS") or 120)
CELERY_BEAT_SCHEDULE = {
    "sweep": {
        "task": "registry.tasks.sweep",
        "schedule": JOB_SWEEP_SECONDS,
        "options": {"expires": JOB_SWEEP_SECONDS * 4},
    }
}

DISK_WARNING_MB = int(os.environ.get("WBFPOINTS_DISK_MB") or 500)
BACKUPS_FOLDER = DATA_FOLDER / "backups"
DAILY_BACKUPS = os.environ.get("WBFPOINTS_DAILY_BACKUPS") != "0"
BACKUP_WARNING_HOURS = float(os.environ.get("WBFPOINTS_BACKUP_HOURS") or 48)

LOGGING = logs.configuration("stderr", "WARNING")
