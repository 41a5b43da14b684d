"""Stored files for tests, and a loopback site to download them from."""

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from social.contract.actors import system
from social.workflow.media import library

IMAGE = ("POST", "/2/media/upload")
BEGIN = ("POST", "/2/media/upload/initialize")
APPEND = ("POST", "/2/media/upload/{id}/append")
STATUS = ("GET", "/2/media/upload")
ALT_TEXT = ("POST", "/2/media/metadata")


def add(account, data, name="file"):
    return library.add_upload(system("tests"), account, SimpleUploadedFile(name, data))


def stored(account, data, alt_text="", name="file"):
    """A `Media` to put in a part."""
    return library.media_of(add(account, data, name).sha256, alt_text)


def files_on_disk():
    """Those in storage, and any left in scratch folders."""
    folders = settings.MEDIA_ROOT, settings.POSTDESK_DATA_DIR / "scratch"
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
