"""Writing a file whole or not at all, for both the layer that receives media and the one that inspects it."""

import errno
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from social.contract.errors import Code, PostdeskError


def write_scratch_file(chunks: Iterable[bytes], scratch: Path) -> Path:
    """Write to a new file in `scratch` that only its owner can read. Any failure removes the file."""
    try:
        descriptor, name = tempfile.mkstemp(dir=scratch, prefix="media-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                for chunk in chunks:
                    file.write(chunk)
        except BaseException:
            Path(name).unlink(missing_ok=True)
            raise
    except OSError as error:
        raise not_saved(error) from error
    return Path(name)


def reason_of(error: OSError) -> str:
    return (error.strerror or str(error) or "input or output failed").rstrip(".")


def not_saved(error: OSError, place: str = "POSTDESK_DATA_DIR") -> PostdeskError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        reason = "Postdesk's disk is full. Free some space"
    else:
        reason = f"{reason_of(error)}. Check that {place} is writable"
    return PostdeskError(Code.MEDIA_UPLOAD_ERROR, f"The file could not be saved: {reason}, then try again.")
