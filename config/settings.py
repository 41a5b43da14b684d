"""Django's settings and ours. docs/settings.md describes each variable."""

import os
import socket
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import global_settings

from config import secrets
from config.environment import TEMPLATES_DIR, Environment

env = Environment()
secrets.make_data_dir(env)

# Postdesk

POSTDESK_DATA_DIR: Path = env.data_dir
POSTDESK_JOURNAL_DIR: Path = env.path("POSTDESK_JOURNAL_DIR") or POSTDESK_DATA_DIR / "logs"
POSTDESK_PUBLIC_URL: str = env.url("POSTDESK_PUBLIC_URL", origin_only=True)
POSTDESK_TRUSTED_PROXIES: list[str] = env.networks("POSTDESK_TRUSTED_PROXIES") or ["127.0.0.1", "::1"]
POSTDESK_ENCRYPTION_KEYS: list[str] = secrets.encryption_keys(env)

TWITTER_API_KEY: str = env.text("TWITTER_API_KEY")
TWITTER_API_SECRET: str = env.text("TWITTER_API_SECRET")
TWITTER_ACCESS_TOKEN: str = env.text("TWITTER_ACCESS_TOKEN")
TWITTER_ACCESS_SECRET: str = env.text("TWITTER_ACCESS_SECRET")
TWITTER_BEARER_TOKEN: str = env.text("TWITTER_BEARER_TOKEN")
TWITTER_CLIENT_ID: str = env.text("TWITTER_CLIENT_ID")
TWITTER_CLIENT_SECRET: str = env.text("TWITTER_CLIENT_SECRET")
POSTDESK_X_API_URL: str = env.url("POSTDESK_X_API_URL", "https://api.x.com").rstrip("/")
POSTDESK_X_AUTHORIZE_URL: str = env.url("POSTDESK_X_AUTHORIZE_URL", "https://x.com/i/oauth2/authorize")
POSTDESK_BLUESKY_URL: str = env.url("POSTDESK_BLUESKY_URL", "https://bsky.social").rstrip("/")
POSTDESK_BLUESKY_PLC_URL: str = env.url("POSTDESK_BLUESKY_PLC_URL", "https://plc.directory").rstrip("/")
POSTDESK_BLUESKY_VIDEO_URL: str = env.url("POSTDESK_BLUESKY_VIDEO_URL", "https://video.bsky.app").rstrip("/")

POSTDESK_TIME_ZONE: str = env.time_zone("POSTDESK_TIME_ZONE")
POSTDESK_REVIEW_MODE: str = env.choice("POSTDESK_REVIEW_MODE", ["standard", "all"])
POSTDESK_DAILY_POST_LIMIT: int = env.whole_number("POSTDESK_DAILY_POST_LIMIT", 50)
POSTDESK_MONTHLY_BUDGET_USD: Decimal = Decimal(f"{env.number('POSTDESK_MONTHLY_BUDGET_USD', 25):.4f}")
POSTDESK_OPEN_AGENTS: bool = env.flag("POSTDESK_OPEN_AGENTS", True)

POSTDESK_X_TIMEOUT: float = env.number("POSTDESK_X_TIMEOUT", 30, least=0.1, most=600)
POSTDESK_SETTLE_SECONDS: float = env.number("POSTDESK_SETTLE_SECONDS", 10, most=3600)
POSTDESK_RETRY_SECONDS: float = env.number("POSTDESK_RETRY_SECONDS", 2, most=600)
POSTDESK_MAX_LATE_MINUTES: float = env.number("POSTDESK_MAX_LATE_MINUTES", 60, least=0.01)
POSTDESK_CATCH_UP_SECONDS: float = env.number("POSTDESK_CATCH_UP_SECONDS", 60, most=86_400)
POSTDESK_BREAKER_FAILURES: int = env.whole_number("POSTDESK_BREAKER_FAILURES", 5, least=1)
POSTDESK_BREAKER_WINDOW_SECONDS: float = env.number("POSTDESK_BREAKER_WINDOW_SECONDS", 60)
POSTDESK_BREAKER_OPEN_SECONDS: float = env.number("POSTDESK_BREAKER_OPEN_SECONDS", 30)
POSTDESK_WORKERS: int = env.whole_number("POSTDESK_WORKERS", 3, least=1, most=64)
POSTDESK_HEARTBEAT_SECONDS: float = env.number("POSTDESK_HEARTBEAT_SECONDS", 10, least=0.1, most=3600)
# A cluster's processes are forked after this line, so they share the name.
POSTDESK_PROCESS_NAME: str = f"{socket.gethostname()}:{os.getpid()}"

POSTDESK_MEDIA_ROOTS: list[Path] = env.paths("POSTDESK_MEDIA_ROOTS")
POSTDESK_MEDIA_QUOTA_GB: float = env.number("POSTDESK_MEDIA_QUOTA_GB", 20)
POSTDESK_ALLOW_PRIVATE_URLS: bool = env.flag("POSTDESK_ALLOW_PRIVATE_URLS", False)

POSTDESK_METRICS_TOKEN: str = env.text("POSTDESK_METRICS_TOKEN")
POSTDESK_ALERT_WEBHOOK: str = env.url("POSTDESK_ALERT_WEBHOOK")
POSTDESK_ALERT_URLS: list[str] = env.text("POSTDESK_ALERT_URLS").replace(",", " ").split()
POSTDESK_ALERT_EMAILS: list[str] = env.email_addresses("POSTDESK_ALERT_EMAILS")
POSTDESK_EMAIL_ENABLED: bool = bool(env.text("EMAIL_URL"))
vars().update(env.email())
DEFAULT_FROM_EMAIL = env.text("POSTDESK_EMAIL_FROM", "postdesk@localhost")
EMAIL_TIMEOUT = 10

# Django

DEBUG = False
SECRET_KEY = secrets.secret_key(env)
ROOT_URLCONF = "config.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_TZ = True
USE_I18N = False

# Workers keep their connection. `serve` and `run_mcp` close theirs as threads come and go.
# Unchecked, one that PostgreSQL has dropped would fail its next task, and that post would be a minute late.
DATABASES = {"default": env.database() | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

INSTALLED_APPS = [
    "social",
    "mcp_bridge",
    # The URLconf loads the admin's pages, so commands that serve none start sooner.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_q",
    "axes",
    "config.oauth_toolkit.ToolkitConfig",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# The composer sends up to 15 fields for each of a thread's 100 parts, on each tab with its own text.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = POSTDESK_DATA_DIR / "media"
STORAGES = {
    "default": env.media_storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

_public = urlsplit(POSTDESK_PUBLIC_URL)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [POSTDESK_PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
if _public.scheme == "https":
    MIDDLEWARE.insert(0, "config.proxy.AssumeHttps")
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]  # monitors ask on loopback
    # Browsers' preload lists ask for a year, so this cannot bind the domain for longer than it says.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "desk/setup/lockout.html"
AXES_VERBOSE = False

PASSWORD_HASHERS = [*global_settings.PASSWORD_HASHERS, "config.oauth_toolkit.ClientSecretHasher"]
_DESCRIPTIONS = "social.workflow.manage.oauth_clients.descriptions"
OAUTH2_PROVIDER: dict[str, Any] = {
    "SCOPES": {"mcp": "Act as an agent", "offline_access": "Stay connected"},
    "AUTHORIZATION_CODE_EXPIRE_SECONDS": 300,
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * 24 * 3600,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,  # as hashes
    "CLIENT_SECRET_HASHER": "client_secret",
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", "cursor", "vscode", "vscode-insiders"],
    "ALLOW_LOCALHOST_LOOPBACK": True,  # a desktop client listens on a new port each time
    "CIMD_ENABLED": True,
    "CIMD_METADATA_FETCHER": f"{_DESCRIPTIONS}.DocumentFetcher",
    "CIMD_REGISTRATION_PERMISSION_CLASSES": [f"{_DESCRIPTIONS}.OnlyForTheConsentPage"],
}

Q_CLUSTER = {
    "name": "postdesk",
    "orm": "default",
    "broker_class": "social.workflow.worker.broker.SweepingBroker",
    "workers": POSTDESK_WORKERS,
    "queue_limit": POSTDESK_WORKERS,
    "bulk": POSTDESK_WORKERS,
    "poll": 0.1,
    # Enough for 4,000 MB at 1 Mbit/s. Every task is safe to run again, so `retry` only clears the queue.
    "timeout": 36_000,
    "retry": 36_400,
    "max_attempts": 1,
    "ack_failures": True,
    "save_limit": -1,
    "recycle": 10_000,
    "catch_up": False,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {
        "handlers": ["stderr"],
        "level": env.choice("POSTDESK_LOG_LEVEL", ["warning", "error", "info", "debug"]).upper(),
    },
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "oauthlib": {"level": "WARNING"},  # below that, it logs the tokens that it issues
    },
}

POSTDESK_MISSPELLINGS: list[str] = env.misspellings()
