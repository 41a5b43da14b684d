"""A simulated X: a real HTTP server on loopback, written from X's documented behaviour.

    from tests.support.fake_x import FakeX, Drop, answers

    with FakeX(accept_duplicates=False, latency=0.0) as x:
        x.fail("POST", "/2/tweets", Drop(stored=True))
        ...  # point a client at x.url, or give a process x.env()
        assert [post.text for post in x.posts] == ["Hello"]

`x.reset()` forgets everything but the address and the default user's first keys.

Users and credentials
    x.user                    id, username, name, subscription_type, access_level ("read" or "read-write"),
                              keys (api_key, api_secret, access_token, access_secret)
    x.add_user(username, **fields), x.new_keys(user)
    x.env(user=None)          the four TWITTER_* keys, POSTDESK_X_API_URL and POSTDESK_X_AUTHORIZE_URL
    x.app_token               the app-only bearer token

OAuth 2.0
    x.client_id, x.client_secret (confidential), x.public_client_id
    x.grant(user, scopes=DEFAULT_SCOPES, expires_in=7200, client_id=None)
                              access_token, refresh_token and scopes, without the consent page; it belongs
                              to the confidential client unless told, and ends the user's earlier grant
    x.consent(url, allow=True)    press "Authorize app" or "Cancel" without a browser; gives the redirect
    x.signed_in               who is at the consent page (x.user)
    x.redirect_uris           the registered callbacks (None accepts any)
    x.expire_tokens(), x.token_lifetime, x.code_lifetime, x.grants (the live ones)

State
    x.posts                   in order: id, author_id, text (as sent), reply_to, quote_of, media_ids, poll,
                              body, created_at, deleted, answered (its creator was told), public_metrics
    x.add_post(user, text, **fields)
    x.edit_post(post, text, **fields)    a new version with a new id, as if edited on x.com
    x.media                   id to sha256, size, category, alt_text, segments (how many), state, owner_id,
                              sensitive_media_warning, seconds (over 20 minutes needs Premium to post)
    x.add_list(user, name), x.add_space(user, title), x.lists, x.spaces
    x.relate(kind, source_id, target_id), x.targets(kind, source_id), x.sources(kind, target_id)
                              a user's like, retweet, bookmark, follow, mute, block, list_follow or
                              list_pin; a list's list_member
    x.requests                method, path, query, headers, json, form, user, status (None if unanswered),
                              arrived_at (time.time() at the first byte)
    x.calls(method, path)     those requests, by real path or template such as "/2/users/{id}/tweets"

Behaviour
    x.accept_duplicates, x.latency
    x.self_serve = True       refuse uninvited replies and quotes, likes and follows
    x.credits = 12.5          the credit balance; with None that endpoint is an empty 404
    x.oauth1_retired = True   refuse OAuth 1.0a signatures and the token exchange
    x.vocabulary = "post"     answer with the newer field names (note_post, repost_count...)
    x.refused_vocabulary      "tweet" or "post": answer 400 to those names, for lists and Spaces too
    x.clock_offset = 45       seconds that X's clock is ahead: shifts the Date header and new posts' times
    x.left_out = {"entities"} post fields that fail to load; listed in `errors` if x.reports_left_out
    x.limit(method, path, remaining, reset_in)    a real window that ends in 429; otherwise limits never bite
    x.processing = ["pending", "in_progress", "succeeded"]    for a GIF or video: finalize gives the first
                              state and each status call the next; it may end in "failed"
    x.check_after_secs, x.media_lifetime, x.expire_media()

Where X's behaviour is unpublished the fake takes the awkward side: `exclude=replies` drops one's own thread
parts, a bare domain expands to http://, and deleting twice gives `deleted: false`. It does not edit posts,
decode media or know all of the search operators.

Faults (see faults.py; answers.py has X's refusals ready made)
    x.fail(method, path, fault, times=1, after=0) lets `after` calls pass, then faults `times`; calls queue up
    x.fault_picker = lambda request: fault or None
    x.on_request = lambda request: ...            runs first, on the server's thread
"""

from . import answers
from .fake import FakeX
from .faults import Answer, Drop, Gate, Hang, Late, Trickle
from .records import DEFAULT_SCOPES

__all__ = ["DEFAULT_SCOPES", "Answer", "Drop", "FakeX", "Gate", "Hang", "Late", "Trickle", "answers"]
