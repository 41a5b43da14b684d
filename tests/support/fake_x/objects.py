"""Stored records as X's objects, with every field that they have."""

import re
from datetime import UTC, timedelta

from . import text as texts

POST_METRICS = ("retweet", "reply", "like", "quote", "bookmark", "impression")
MEDIA_LINK = re.compile(r"https?://(?:x|twitter)\.com/\w+/status/(\d+)(/(?:photo|video)/\d)")


def timestamp(moment):
    """X's times stop at whole seconds."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def post_object(x, post):
    parent = x.posts_by_id.get(post.reply_to)
    references = {"replied_to": post.reply_to, "quoted": post.quote_of, "retweeted": post.repost_of}
    attachments = {"media_keys": _media_keys(x, post), "poll_ids": [post.id] if post.poll else []}
    if source := _media_source(x, post):
        attachments |= {"media_keys": _media_keys(x, source), "media_source_tweet_id": [source.id]}
    counts = {f"{name}_count": 0 for name in POST_METRICS}
    for name in ("retweet", "like", "bookmark"):
        counts[f"{name}_count"] = len(x.sources(name, post.id))
    return {
        "id": post.id,
        "edit_history_tweet_ids": post.edit_ids or [post.id],
        "non_public_metrics": {"user_profile_clicks": 0} | post.non_public_metrics,
        "author_id": post.author_id,
        "created_at": timestamp(post.created_at),
        "conversation_id": conversation_id(x, post),
        "in_reply_to_user_id": parent and parent.author_id,
        "referenced_tweets": [{"type": kind, "id": to} for kind, to in references.items() if to] or None,
        "attachments": {kind: items for kind, items in attachments.items() if items} or None,
        "public_metrics": counts | post.public_metrics,
        "reply_settings": post.body.get("reply_settings", "everyone"),
        "possibly_sensitive": False,
        "lang": "en",
        **text_fields(x, post),
    }


def conversation_id(x, post):
    while post.reply_to in x.posts_by_id:
        post = x.posts_by_id[post.reply_to]
    return post.reply_to or post.id


def text_fields(x, post):
    """The text as readers get it, which is not the text that was sent."""
    body, links = texts.shorten_links(post.id, post.text.strip())
    if source := _media_source(x, post):
        for link in links:
            if (found := MEDIA_LINK.match(link["expanded_url"])) and found[1] == source.id:
                link |= {
                    "expanded_url": _address(x, source) + found[2],
                    "media_key": _media_keys(x, source)[0],
                }
    fields = {}
    if texts.weighted_length(post.text) > texts.SHORT_POST:
        whole = texts.escape(body)
        found = texts.entities(whole, links)
        fields["note_tweet"] = {"text": whole, **({"entities": found} if found else {})}
        body = texts.cut_short(body)
    prefix, body = _reply_prefix(x, post), texts.escape(body)
    trailing = _trailing_links(x, post)
    text = prefix + " ".join(filter(None, [body, *dict.fromkeys(link["url"] for link in trailing)]))
    return fields | {
        "text": text,
        "entities": texts.entities(text, links + trailing) or None,
        "display_text_range": [len(prefix), len(prefix) + len(body)],
    }


def _reply_prefix(x, post):
    parent = x.posts_by_id.get(post.reply_to)
    if parent is None or parent.author_id == post.author_id:
        return ""
    handle = x.users[parent.author_id].username
    return "" if texts.mentioned(post.text[: len(handle) + 2]) == [handle.lower()] else f"@{handle} "


def _trailing_links(x, post):
    links = []
    if keys := _media_keys(x, post):
        link = texts.link_entity(post.id, f"{_address(x, post)}/photo/1")
        shown = "pic.x.com/" + link["url"].rpartition("/")[2]
        links += [link | {"display_url": shown, "media_key": key} for key in keys]
    if quoted := x.posts_by_id.get(post.quote_of):
        links.append(texts.link_entity(post.id, _address(x, quoted, "twitter.com")))
    return links


def _address(x, post, host="x.com"):
    return f"https://{host}/{x.users[post.author_id].username}/status/{post.id}"


def _media_source(x, post):
    """A post without media of its own shows that of a post whose /photo/1 or /video/1 it links to."""
    found = MEDIA_LINK.search(post.text)
    source = found and not post.media_ids and x.live_post(found[1])
    return source if source and source.media_ids else None


def _media_keys(x, post):
    return [x.media[one].key if one in x.media else f"3_{one}" for one in post.media_ids]


def user_object(x, user, viewer):
    counts = {
        "followers_count": len(x.sources("follow", user.id)),
        "following_count": len(x.targets("follow", user.id)),
        "tweet_count": sum(not post.deleted for post in x.posts_by_author[user.id]),
        "listed_count": len(x.sources("list_member", user.id)),
        "like_count": len(x.targets("like", user.id)),
        "media_count": 0,
    }
    return {
        "id": user.id,
        "name": user.name,
        "username": user.username,
        "created_at": timestamp(user.created_at),
        "description": user.description,
        "profile_image_url": f"https://pbs.twimg.com/profile_images/{user.id}/photo_normal.jpg",
        "protected": user.protected,
        "verified": user.verified,
        "verified_type": "blue" if user.verified else "none",
        "subscription_type": user.subscription_type if user is viewer else "None",
        "public_metrics": counts | user.public_metrics,
    }


def media_object(media):
    return {"media_key": media.key, "type": media.kind, "alt_text": media.alt_text}


def poll_object(post):
    minutes = post.poll["duration_minutes"]
    options = enumerate(post.poll["options"], start=1)
    return {
        "id": post.id,
        "options": [{"position": position, "label": label, "votes": 0} for position, label in options],
        "duration_minutes": minutes,
        "end_datetime": timestamp(post.created_at + timedelta(minutes=minutes)),
        "voting_status": "open",
    }


def list_object(x, record):
    return {
        "id": record.id,
        "name": record.name,
        "description": record.description,
        "private": record.private,
        "owner_id": record.owner_id,
        "created_at": timestamp(record.created_at),
        "member_count": len(x.targets("list_member", record.id)),
        "follower_count": len(x.sources("list_follow", record.id)),
    }


def space_object(space):
    return {
        "id": space.id,
        "state": space.state,
        "title": space.title,
        "creator_id": space.creator_id,
        "host_ids": [space.creator_id],
        "created_at": timestamp(space.created_at),
        "is_ticketed": bool(space.buyer_ids),
        "participant_count": 0,
    }
