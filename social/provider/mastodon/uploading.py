"""A file goes to a Mastodon server in one request, with its alt text."""

import secrets
from collections.abc import Callable, Iterable
from itertools import chain

from social.contract.faults import Fault
from social.contract.records import Processing, Uploaded
from social.provider.guarded import Streamed
from social.provider.mastodon import parsing
from social.provider.mastodon.client import Answer, Client
from social.provider.mastodon.reading import checked_id

_LIFETIME_SECONDS = 12 * 3600  # Mastodon clears an unused upload after a day
_EXTENSIONS = {"image/jpeg": "jpg", "video/quicktime": "mov"}


def upload(
    client: Client, chunks: Iterable[bytes], mime: str, size: int, alt_text: str, tick: Callable[[], None]
) -> Uploaded:
    """The form is put together here, since requests would hold the whole file in memory."""
    boundary = secrets.token_hex(20)
    field = f"--{boundary}\r\nContent-Disposition: form-data; name="
    described = f'{field}"description"\r\n\r\n{alt_text}\r\n' if alt_text else ""
    name = f"media.{_EXTENSIONS.get(mime) or mime.partition('/')[2]}"
    head = f'{described}{field}"file"; filename="{name}"\r\nContent-Type: {mime}\r\n\r\n'.encode()
    tail = f"\r\n--{boundary}--\r\n".encode()
    form = Streamed(chain([head], chunks, [tail]), len(head) + size + len(tail))
    headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    answer = client.request("POST", "/api/v2/media", headers=headers, data=form, tick=tick)
    return _uploaded(answer, _LIFETIME_SECONDS)


def status(client: Client, media_id: str) -> Uploaded:
    answer = client.send("GET", f"/api/v1/media/{checked_id(media_id)}")
    if answer.is_success:
        return _uploaded(answer, None)
    if answer.fault() is Fault.INVALID:
        return Uploaded(media_id, processing=Processing.FAILED, error=answer.reason)
    raise answer.error(answer.fault())


def _uploaded(answer: Answer, lifetime: int | None) -> Uploaded:
    media_id = parsing.id_of(answer, answer.one())
    processing = Processing.SUCCEEDED if answer.status == 200 else Processing.PENDING
    return Uploaded(media_id, f"media_{media_id}", lifetime, processing)
