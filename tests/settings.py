"""Settings for tests: a throwaway data folder, and never the developer's own keys or database."""

import atexit
import os
import shutil
import tempfile

_OURS = ("TWITTER_", "POSTDESK_", "DATABASE_URL", "EMAIL_URL", "SECRET_KEY")
_KEPT = ("POSTDESK_REFERENCE_DATA", "POSTDESK_TEST_")
for _name in list(os.environ):
    if _name.startswith(_OURS) and not _name.startswith(_KEPT):
        del os.environ[_name]

_folder = tempfile.mkdtemp(prefix="postdesk-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ |= {
    "POSTDESK_DATA_DIR": _folder,
    "POSTDESK_READ_ENV_FILES": "false",
    "DATABASE_URL": os.environ.get("POSTDESK_TEST_DATABASE_URL", ""),
}

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES  # noqa: E402

# Processes that tests start choose their own folder and database.
del os.environ["POSTDESK_DATA_DIR"], os.environ["DATABASE_URL"]

_database = DATABASES["default"]
if _database["ENGINE"].endswith("sqlite3"):
    # A file, so that threads contend as processes do. Tests do not cut the power, so they need no fsync.
    _database["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    _database["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
else:
    _database["TEST"] = {"NAME": f"test_postdesk_{os.getpid()}"}

PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "config.oauth_toolkit.ClientSecretHasher",
]
# Static files are looked up when asked for. Otherwise each test's client first lists them all.
WHITENOISE_AUTOREFRESH = True
POSTDESK_RETRY_SECONDS = 0.01
