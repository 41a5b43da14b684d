"""A disk that fills up part-way through a write."""

import errno
import io
from contextlib import contextmanager
from unittest import mock


class _FillingFile(io.FileIO):
    def write(self, data):
        super().write(data[:10])
        raise OSError(errno.ENOSPC, "No space left on device")


@contextmanager
def full_disk():
    with mock.patch("social.contract.scratch.os.fdopen", _FillingFile):
        yield
