"""Fills in the composer as a browser without JavaScript does."""

import re
from html.parser import HTMLParser

from django.urls import reverse

from tests.support.staff import client_of

ADD = "/admin/social/draft/add/"


def edit_url(draft):
    return reverse("admin:draft_edit", args=[draft.pk])


class _Fields(HTMLParser):
    """What a browser would send for the composer's form, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self._textarea, self._select = {}, None, None
        self.feed(html.partition('<form id="composer"')[2].partition("</form>")[0])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        kind = given.get("type")
        if tag == "textarea":
            self._textarea = self.values.setdefault(given["name"], [])
        elif tag == "select":
            self._select = given["name"]
        elif tag == "option" and ("selected" in given or self._select not in self.values):
            self.values[self._select] = [given["value"]]
        elif tag == "input" and kind != "file" and (kind not in ("checkbox", "radio") or "checked" in given):
            self.values.setdefault(given["name"], []).append(given.get("value", "on").replace("\n", ""))

    def handle_data(self, data):
        if self._textarea is not None:
            self._textarea.append(data.replace("\r\n", "\n").removeprefix("\n").replace("\n", "\r\n"))
            self._textarea = None


class Form:
    """An open page. In keywords, `text_0` stands for the field `text-0`."""

    def __init__(self, actor, url=ADD):
        self.client, self.url = client_of(actor), url
        self._show(self.client.get(url, follow=True))

    def press(self, action, *, url=None, **typed):
        response = self.client.post(url or self.url, self._with(typed) | {"action": action})
        if response.status_code == 200:
            self._show(response)
        return response

    def ask(self, name, **typed):
        return self.client.post(reverse(f"admin:composer_{name}"), self._with(typed)).json()

    def type(self, **typed):
        """As the script does after a change."""
        self.values = self._with(typed) | {"revision": [str(int(self.values["revision"][0]) + 1)]}
        return self.ask("autosave")

    @property
    def address(self):
        """Where Back and reload lead."""
        return re.search(r'<form id="composer"[^>]* action="([^"]*)"', self.html)[1]

    def _with(self, typed):
        return self.values | {
            f"{name[:-2]}-{name[-1]}" if name[-1].isdigit() else name: value for name, value in typed.items()
        }

    def _show(self, response):
        assert response.status_code == 200
        self.html, self.errors = response.text, response.context["errors"]
        self.values = _Fields(self.html).values
