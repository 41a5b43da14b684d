"""The data folder, and the secrets that are generated into it once."""

import base64
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from config.environment import Environment, SettingError


def secret_key(env: Environment) -> str:
    return env.text("SECRET_KEY") or _generated(env.data_dir / "secret_key", size=48)


def encryption_keys(env: Environment) -> list[str]:
    """Fernet keys, newest first."""
    keys = env.items("POSTDESK_ENCRYPTION_KEYS")
    source = "POSTDESK_ENCRYPTION_KEYS"
    if not keys:
        path = env.data_dir / "encryption_keys"
        keys, source = _generated(path, size=32).split(), str(path)
    if not all(re.fullmatch(r"[A-Za-z0-9_+/-]{43}=", key) for key in keys):
        raise SettingError(
            f"{source} must hold Fernet keys, newest first. Make one with: openssl rand -base64 32"
        )
    return keys


def make_data_dir(env: Environment) -> None:
    try:
        env.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(env.data_dir, error.strerror) from None
    if not os.access(env.data_dir, os.W_OK | os.X_OK):
        raise _unusable(env.data_dir, "this user may not write to it")


def _generated(path: Path, size: int) -> str:
    try:
        if not path.exists():
            # Linking a finished file means that processes starting together agree on one whole secret.
            with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(base64.urlsafe_b64encode(os.urandom(size)) + b"\n")
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        secret = path.read_text(errors="replace").strip()
    except OSError as error:
        raise _unusable(path.parent, f"{path.name}: {error.strerror}") from None
    if not secret:
        raise SettingError(f"{path} is empty. Restore it from a backup, or delete it to get a new key.")
    return secret


def _unusable(folder: Path, why: str | None) -> SettingError:
    return SettingError(
        f"The data folder {folder} cannot be used ({why}). "
        "Set POSTDESK_DATA_DIR to a folder that you can write to."
    )
