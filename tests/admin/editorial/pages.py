"""Reads a page's forms, so that tests post what a browser would."""

from html.parser import HTMLParser

DRAFTS = "/admin/social/draft/"
REVIEW = "/admin/review/"


class Parsed(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.forms, self.addresses = [], set()
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.addresses.update(filter(None, map(attrs.get, ("href", "action", "formaction", "src"))))
        if tag == "form":
            self.forms.append({})
        elif tag == "input" and attrs.get("type") == "hidden" and self.forms and "name" in attrs:
            self.forms[-1].setdefault(attrs["name"], []).append(attrs.get("value") or "")


def page_of(work):
    return f"/admin/social/{work._meta.model_name}/{work.pk}/change/"


def offered(response):
    """Beside a comment, which is offered in every state."""
    return {form["action"][0] for form in Parsed(response).forms if "action" in form} - {"comment"}


def press(client, response, action, **typed):
    """Submits the page's first form for that action."""
    form = next(form for form in Parsed(response).forms if form.get("action") == [action])
    return client.post(response.wsgi_request.get_full_path(), form | typed, follow=True)


def do(client, work, action, **typed):
    response = press(client, client.get(page_of(work)), action, **typed)
    work.refresh_from_db()
    return response
