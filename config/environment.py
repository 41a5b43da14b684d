"""Reads settings from the environment and `.env` files, and says how to fix a bad one."""

import difflib
import io
import ipaddress
import logging
import math
import os
import re
from collections.abc import Mapping, Sequence
from email.utils import parseaddr
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
from dotenv import dotenv_values

ROOT = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (ROOT / "manage.py").is_file() and (ROOT / "pyproject.toml").is_file()
# A wheel keeps them inside a package, not loose in site-packages.
TEMPLATES_DIR = ROOT / ("templates" if IN_CHECKOUT else "config/templates")

_UNEXPANDED = re.compile(r"\$\{[^}]*\}")
# Between double quotes, \n, \r and \t stay as typed. Any other backslash only escapes what follows it.
_ESCAPES = {"n": r"\\n", "r": r"\\r", "t": r"\\t", "\\": r"\\", '"': r"\""}
_FLAGS = {"true": True, "yes": True, "on": True, "1": True}
_FLAGS |= {"false": False, "no": False, "off": False, "0": False}


class SettingError(Exception):
    pass


class Environment:
    """The process's variables first, then the checkout's `.env`, then the data folder's."""

    def __init__(self, variables: Mapping[str, str] = os.environ) -> None:
        self._values: dict[str, str] = {}
        self._asked: set[str] = set()
        self._add(variables)
        read_files = self.flag("POSTDESK_READ_ENV_FILES", True)
        if read_files and IN_CHECKOUT:
            self._add(_read_file(ROOT / ".env"))
        self.data_dir = self.path("POSTDESK_DATA_DIR") or _default_data_dir()
        if read_files:
            self._add(_read_file(self.data_dir / ".env"))

    def _add(self, variables: Mapping[str, str]) -> None:
        for name, raw in variables.items():
            value = raw.strip()
            if value and not _UNEXPANDED.fullmatch(value):
                self._values.setdefault(name, value)

    def _refuse(self, name: str, wanted: str) -> SettingError:
        return SettingError(f"{name} is {self._values[name]!r}. Set it to {wanted}, or leave it unset.")

    def text(self, name: str, default: str = "") -> str:
        self._asked.add(name)
        return self._values.get(name, default)

    def misspellings(self) -> list[str]:
        """Ask once every setting has been read. A misspelt review mode or budget must not pass unseen."""
        return [
            f"{name} is not a setting, so it has no effect. Rename it to {nearest}, or remove it."
            for name in sorted(self._values.keys() - self._asked)
            if name.startswith(("POSTDESK_", "TWITTER_"))
            for nearest in difflib.get_close_matches(name, self._asked, n=1, cutoff=0.8)
        ]

    def items(self, name: str) -> list[str]:
        return [item.strip() for item in self.text(name).split(",") if item.strip()]

    def networks(self, name: str) -> list[str]:
        try:
            for item in set(self.items(name)) - {"*"}:
                ipaddress.ip_network(item)
        except ValueError:
            raise self._refuse(name, "addresses or networks, such as 10.0.0.5,172.16.0.0/12") from None
        return self.items(name)

    def email_addresses(self, name: str) -> list[str]:
        if not all(re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(item)[1]) for item in self.items(name)):
            raise self._refuse(name, "email addresses separated by commas")
        return self.items(name)

    def flag(self, name: str, default: bool) -> bool:
        value = _FLAGS.get(self.text(name, str(default)).lower())
        if value is None:
            raise self._refuse(name, "true or false")
        return value

    def choice(self, name: str, options: Sequence[str]) -> str:
        value = self.text(name, options[0]).lower()
        if value not in options:
            raise self._refuse(name, " or ".join(options))
        return value

    def number(self, name: str, default: float, *, least: float = 0, most: float = 1_000_000) -> float:
        try:
            value = float(self.text(name, str(default)))
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise self._refuse(name, f"a number from {least:g} to {most:,.0f}")
        return value

    def whole_number(self, name: str, default: int, *, least: int = 0, most: int = 1_000_000) -> int:
        value = self.number(name, default, least=least, most=most)
        if value != int(value):
            raise self._refuse(name, "a whole number")
        return int(value)

    def path(self, name: str) -> Path | None:
        return _anchor(self.text(name)) if self.text(name) else None

    def paths(self, name: str) -> list[Path]:
        return [_anchor(path) for item in self.items(name) for path in item.split(os.pathsep) if path]

    def time_zone(self, name: str) -> str:
        value = self.text(name, "UTC")
        try:
            ZoneInfo(value)
        except (KeyError, ValueError, OSError):
            raise self._refuse(name, "a zone name such as Europe/Berlin") from None
        return value

    def url(self, name: str, default: str = "", *, origin_only: bool = False) -> str:
        value = self.text(name, default)
        if not value:
            return ""
        try:
            parts = urlsplit(value)
            sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            sound = False
        # The value stays out of these messages: a webhook's address is a secret.
        if not sound:
            raise SettingError(f"{name} is not a web address. Set it to one that starts with https://.")
        if origin_only and (parts.path.strip("/") or parts.query or parts.username):
            raise SettingError(f"{name} must be only a scheme and a host, such as https://desk.example.com.")
        return f"{parts.scheme}://{parts.netloc.lower()}" if origin_only else value

    def database(self) -> dict[str, Any]:
        config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": "postdesk.sqlite3"}
        if url := self.text("DATABASE_URL"):
            config = {}
            if url.startswith(("postgres://", "postgresql://", "sqlite:///")):
                try:
                    config = environ.Env.db_url_config(url)
                except ValueError:
                    config = {}
            if config.get("NAME") in (None, "", ":memory:"):
                raise SettingError(
                    "DATABASE_URL is not understood. Set it to postgres://user:password@host:5432/name "
                    "(percent-encode the password), or leave it unset for SQLite."
                )
        options = config.setdefault("OPTIONS", {})
        if config["ENGINE"].endswith("sqlite3"):
            config["ENGINE"] = "config.sqlite3"
            config["NAME"] = str(self.data_dir / config["NAME"])
            # Without immediate transactions, SQLite fails a read-then-write at once instead of waiting.
            options |= {"transaction_mode": "IMMEDIATE", "timeout": 20}
            options["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        else:
            options.setdefault("connect_timeout", 10)
        return config

    def email(self) -> dict[str, Any]:
        url = self.text("EMAIL_URL")
        try:
            config: dict[str, Any] = environ.Env.email_url_config(url) if url else {}
        except Exception:  # django-environ raises several kinds, some of which quote the password
            raise SettingError(
                "EMAIL_URL is not understood. Set it to smtp+tls://user:password@host:587."
            ) from None
        return config

    def media_storage(self) -> dict[str, Any]:
        options = {
            "bucket_name": self.text("POSTDESK_S3_BUCKET"),
            "location": self.text("POSTDESK_S3_PREFIX", "media").strip("/"),
            "endpoint_url": self.url("POSTDESK_S3_ENDPOINT_URL"),
            "region_name": self.text("POSTDESK_S3_REGION"),
            "access_key": self.text("POSTDESK_S3_ACCESS_KEY"),
            "secret_key": self.text("POSTDESK_S3_SECRET_KEY"),
            "max_memory_size": 8 * 1024 * 1024,  # a larger download goes to disk
        }
        if not options["bucket_name"]:
            return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
        if not find_spec("storages"):
            raise SettingError(
                "POSTDESK_S3_BUCKET is set, but the s3 extra is not installed. "
                "Install it into Postdesk's environment: pip install 'django-storages[s3]'"
            )
        return {"BACKEND": "config.s3.MediaStorage", "OPTIONS": {k: v for k, v in options.items() if v}}


def _anchor(path: str) -> Path:
    """A relative path never depends on the working directory."""
    try:
        return (ROOT if IN_CHECKOUT else Path.home()) / Path(path).expanduser()
    except RuntimeError:
        raise SettingError(f"There is no home folder for the path {path}. Give it in full.") from None


def _default_data_dir() -> Path:
    if IN_CHECKOUT:
        return ROOT / "var"
    import platformdirs

    return platformdirs.user_data_path("postdesk", appauthor=False)


def _read_file(path: Path) -> dict[str, str]:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a folder we may not enter
        return {}
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError):
        raise SettingError(f"{path} cannot be read. Make it a readable UTF-8 text file.") from None
    # Its warning would call every line "line 1".
    logging.getLogger("dotenv").setLevel(logging.ERROR)
    values: dict[str, str] = {}
    # One line at a time: given the file, python-dotenv skips a bad line, and an open quote swallows the next.
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        found = dotenv_values(stream=io.StringIO(_in_dotenv_syntax(line)), interpolate=False)
        name, value = next(iter(found.items()), ("", None))
        if value is None or not re.fullmatch(r"\w+", name):
            raise SettingError(
                f"Line {number} of {path} is not NAME=value. Correct or remove it. "
                "A value that starts with a quotation mark must end at the next one of that kind."
            )
        values[name] = value
    return values


def _in_dotenv_syntax(line: str) -> str:
    """python-dotenv would read some backslashes otherwise than 0.1.0 did, and so change a key or a path."""
    name, equals, value = line.partition("=")
    if value.lstrip().startswith("'"):
        value = value.replace("\\", "\\\\")
    elif value.lstrip().startswith('"'):
        value = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value)
    return f"{name}{equals} {value}"  # the space makes a comment of NAME=#text
