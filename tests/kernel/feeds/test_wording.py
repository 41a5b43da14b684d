import pytest

from social.contract.errors import Code
from social.contract.feeds import Item
from social.kernel.feeds import wording
from tests.support.drafts import refused

LINK = "http://127.0.0.1:1/a"


def post(template, title="Title", summary="", limit=100):
    return wording.post_for(template, Item("", title, LINK, summary), lambda text: len(text) <= limit)


def test_braces_in_an_item_stay_as_they_are():
    title = r"{link} {summary} {0.__class__} {{x}} %s \1"
    assert post("{title}: {summary}", title, "{title}") == title + ": {title}"


@pytest.mark.parametrize(
    ("summary", "limit", "expected"),
    [
        ("One two, three", 20, "Title One two, three"),
        ("One two, three", 19, "Title One two…"),
        ("One two, three", 6, "Title"),
        ("One two, three", 2, "Title"),
        ("語" * 50, 10, "Title 語語語…"),
        ("e\u0301" * 50, 10, "Title e\u0301…"),
        (f"See {LINK}/{'b' * 30} now", 50, "Title See…"),
        (f"See {LINK} for more", 33, f"Title See {LINK} …"),
    ],
)
def test_only_the_summary_is_shortened_and_no_word_or_link_is_cut(summary, limit, expected):
    assert post("{title} {summary}", summary=summary, limit=limit) == expected


def test_an_empty_field_leaves_no_gap():
    assert post("{title}\n\n{summary}\n\n{link}") == f"Title\n\n{LINK}"


def test_an_item_without_a_title_is_known_by_its_text():
    assert post("{title} {link}", "", "One two three", 30) == f"One two… {LINK}"
    assert post("{title} {summary}", "", "Once") == "Once"


@pytest.mark.parametrize(
    ("template", "saying"),
    [
        ("{titel}", "no field"),
        ("{title.__class__}", "no field"),
        ("News!", "same post"),
        ("a" * 2001, "2,000"),
    ],
    ids=["misspelt", "attribute", "no field", "long"],
)
def test_a_bad_template_is_refused(template, saying):
    with refused(Code.INVALID_INPUT, saying):
        wording.checked(template)
