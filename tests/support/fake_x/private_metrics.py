"""`non_public_metrics` are for a post's author, for 30 days. The fake leaves out any other post whole."""

from datetime import timedelta

from . import answers
from .records import now


def withhold(x, request, body):
    if not isinstance(body.get("data"), list):
        return
    for shown in [each for each in body["data"] if "non_public_metrics" in each]:
        post = x.posts_by_id[shown["id"]]
        if request.user is not x.users[post.author_id] or now() - post.created_at > timedelta(days=30):
            body["data"].remove(shown)
            error = {
                "resource_id": post.id,
                "title": "Field Authorization Error",
                "detail": "Sorry, you are not authorized to access 'non_public_metrics' on this post.",
                "type": answers.OLD_PROBLEMS + "not-authorized-for-field",
            }
            body.setdefault("errors", []).append(error)
    if not body["data"]:
        del body["data"]
