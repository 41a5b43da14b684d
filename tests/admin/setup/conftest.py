from html.parser import HTMLParser

import pytest
from django.test import Client

from social.contract.content import Content
from social.workflow.core.locks import after
from social.workflow.drafts import writing
from tests.support.staff import client_of


class _FormValues(HTMLParser):
    """What a browser would submit from the page's model form."""

    def __init__(self, html):
        super().__init__()
        self.values, self._inside, self._select, self._textarea = {}, False, None, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._inside = given.get("id", "").endswith("_form")
        elif not self._inside:
            return
        elif tag == "select":
            self._select = given["name"]
        elif tag == "textarea":
            self._textarea = given["name"]
        elif tag == "option" and "selected" in given:
            self.values.setdefault(self._select, []).append(given["value"])
        elif tag == "input" and given["type"] != "submit":
            box = given["type"] in ("checkbox", "radio")
            if "checked" in given or not box:
                self.values.setdefault(given["name"], []).append(given.get("value", "on" if box else ""))

    def handle_data(self, text):
        if self._textarea:
            self.values[self._textarea], self._textarea = [text.removeprefix("\n")], None


class Staff(Client):
    def __init__(self, actor):
        super().__init__()
        client_of(actor, self)

    def form(self, path):
        return _FormValues(self.get(path).text).values

    def submit(self, path, opened=None, **edits):
        """Saves the page's form (or one `opened` earlier) with edits; None unticks. Gives the next page."""
        values = (opened or self.form(path)) | edits
        return self.press(path, **{name: value for name, value in values.items() if value is not None})

    def press(self, path, **values):
        return self.post(path, values, follow=True).text


@pytest.fixture
def staff():
    return Staff


@pytest.fixture
def owner(administrator):
    return Staff(administrator)


@pytest.fixture
def schedule(agent):
    """A draft that policy alone has approved."""

    def schedule(account, text="Launch day"):
        draft = writing.create(agent, account, Content.of(text), when=after(3600), submit=True)
        assert draft.state == "scheduled"
        return draft

    return schedule
