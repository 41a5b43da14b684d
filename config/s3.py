"""Media in an S3 bucket. The workflow expects a storage to fail with OSError, as a disk does."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(0, f"S3 failed, so check the POSTDESK_S3_* settings: {error}") from error


class MediaStorage(S3Storage):  # type: ignore[misc]
    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> Any:
        file = super()._open(name, mode)
        file.seek(0)  # downloads it now, where a failure is translated
        return file

    _save = _as_os_error()(S3Storage._save)
    delete = _as_os_error()(S3Storage.delete)
    listdir = _as_os_error()(S3Storage.listdir)
    size = _as_os_error()(S3Storage.size)
    get_modified_time = _as_os_error()(S3Storage.get_modified_time)
