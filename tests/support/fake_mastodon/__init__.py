"""A simulated Mastodon server on loopback, written from Mastodon's documentation and source.

    from tests.support.fake_mastodon import Drop, FakeMastodon, answers

    with FakeMastodon(honours_key=False) as server:
        server.fail("POST", "/api/v1/statuses", Drop(stored=True))
        ...  # point a client at server.url, with server.user.token
        assert [post.text for post in server.posts] == ["Hello"]

`server.reset()` forgets everything but the address.

Users and OAuth
    server.user               id, username, token (has every scope), silenced, default_visibility
    server.add_user(name)     "name@elsewhere.example" is a user of another server
    server.grant(user, scopes)    a new token; server.tokens holds the live ones
    server.consent(url, allow=True)    press “Authorize” or “Deny” without a browser; gives the redirect
    server.signed_in          who is at the consent page
    server.apps               by client id

State
    server.posts              in order: id, author, text (as sent), reply_to, quote_of, repost_of, media,
                              poll, spoiler_text, visibility, language, sensitive, created_at, deleted,
                              counts, answered (its creator was told)
    server.add_post(user, text, **fields)    with known=False, only resolving its address finds it
    server.media              by id: sha256, size, mime, description, post
    server.requests, server.calls(method, path)    as in the fake X

Behaviour
    server.honours_key        False ignores Idempotency-Key, as GoToSocial and snac do
    server.repeat_fails       True answers a repeated key with 500, as some builds do
    server.forget_keys()      the hour is over
    server.configuration      the limits that it states and enforces
    server.api_version        below 7 there are no quotes, and a quoted id is ignored
    server.missing            templates that answer 404, such as "/api/v2/instance"
    server.processing         the statuses that asking after a video gives in turn: [206, 200], or 422
    server.drops_spam = True  answers 200 to a post and saves nothing
    server.limit(method, path, remaining, reset_in)    a window that ends in 429
    server.clock_offset, server.latency

Faults are those of the fake X: server.fail(method, path, fault, times=1, after=0), server.fault_picker and
server.on_request. answers.py has Mastodon's refusals. It does not federate, edit posts or decode media.
"""

from tests.support.fake_x.faults import Answer, Drop, Gate, Hang, Late, Trickle

from . import answers
from .fake import FakeMastodon

__all__ = ["Answer", "Drop", "FakeMastodon", "Gate", "Hang", "Late", "Trickle", "answers"]
