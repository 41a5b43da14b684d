"""The server's records as JSON."""

from . import text
from .answers import iso

_PICTURE = "/missing.png"


def account(server, user):
    url = text.profile_url(server, user)
    return {
        "id": user.id,
        "username": user.username,
        "acct": user.acct,
        "display_name": user.username.capitalize(),
        "url": url,
        "uri": url,
        "note": "<p>Tea &amp; news</p>",
        "created_at": "2024-01-01T00:00:00.000Z",
        "followers_count": 12,
        "following_count": 3,
        "statuses_count": 0,
        "fields": [],
        "emojis": [],
        "roles": [],
        **dict.fromkeys(("locked", "bot", "group", "indexable"), False),
        **dict.fromkeys(("avatar", "avatar_static", "header", "header_static"), server.url + _PICTURE),
    }


def attachment(server, media):
    kind = "gifv" if media.mime == "image/gif" else media.mime.partition("/")[0]
    url = None if media.waiting else f"{server.url}/media/{media.id}"
    return {"id": media.id, "type": kind, "url": url, "description": media.description or None}


def status(server, post, reader):
    parent, quoted, reposted = (
        server.post_for(reader, post_id) for post_id in (post.reply_to, post.quote_of, post.repost_of)
    )
    content = text.render(server, post.text)
    if quoted and quoted.url not in post.text:
        content = f'<p class="quote-inline">RE: <a href="{quoted.url}">{quoted.url}</a></p>{content}'
    counted = ("replies", "reblogs", "favourites", *["quotes"] * (server.api_version >= 7))
    return {
        "id": post.id,
        "uri": post.url,
        "url": post.url,
        "created_at": iso(post.created_at),
        "edited_at": iso(post.created_at) if post.edited else None,
        "account": account(server, post.author),
        "content": content,
        "visibility": post.visibility,
        "sensitive": post.sensitive,
        "spoiler_text": post.spoiler_text,
        "language": post.language,
        "in_reply_to_id": post.reply_to or None,
        "in_reply_to_account_id": parent and parent.author.id,
        "reblog": reposted and status(server, reposted, reader),
        "quote": _quote(server, post, quoted, reader),
        "media_attachments": [attachment(server, media) for media in post.media],
        "poll": post.poll and _poll(post),
        "mentions": [
            {
                "id": user.id,
                "username": user.username,
                "acct": user.acct,
                "url": text.profile_url(server, user),
            }
            for user in text.mentioned(server, post.text)
        ],
        "tags": [],
        "emojis": [],
        **{f"{name}_count": post.counts.get(name, 0) for name in counted},
    }


def _quote(server, post, quoted, reader):
    """Another server has yet to accept a quote, and until then the quoted post is not named."""
    if not post.quote_of:
        return None
    if quoted is None or quoted.author.domain:
        return {"state": "pending" if quoted else "deleted", "quoted_status": None}
    return {"state": "accepted", "quoted_status": status(server, quoted, reader)}


def _poll(post):
    return {
        "id": post.id,
        "expires_at": iso(post.created_at + post.poll["expires_in"] - 0.02),  # it is set before the saving
        "expired": False,
        "multiple": False,
        "votes_count": 0,
        "options": [{"title": title, "votes_count": 0} for title in post.poll["options"]],
        "emojis": [],
    }
