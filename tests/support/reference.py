"""Public reference files (X's OpenAPI description, twitter-text's cases), which are not committed."""

import os
from pathlib import Path

import pytest


def reference_file(relative) -> Path:
    """The file under POSTDESK_REFERENCE_DATA. Skips the calling test when it is not there."""
    folder = os.environ.get("POSTDESK_REFERENCE_DATA")
    if not folder:
        pytest.skip(f"Set POSTDESK_REFERENCE_DATA to a folder that holds {relative}.")
    path = Path(folder) / relative
    if not path.is_file():
        pytest.skip(f"{relative} is not in POSTDESK_REFERENCE_DATA ({folder}).")
    return path
