import pytest

from social.contract.content import Content, PartContent, Poll
from social.kernel.leftovers import leftovers
from social.kernel.warnings import content_warnings

MISTAKES = {
    "JSON": ['{"text": "Hi"}', '["One", "Two"]', '[{"text": "cut', "{'text': 'Hi'}", 'Here: {\n "a": 1}'],
    "fenced": ["```\nHi\n```", "```text\nHi", "~~~\nHi\n~~~"],
    "emphasis": [
        "**Big** news",
        "so *very* good",
        "an _odd one_.",
        "__Big__",
        "这是**重点**内容",
        "***50%***",
    ],
    "Markdown link": ["[docs](https://example.com/a)", "![](example.com/a.png)", "[link](/docs)"],
    "entity": ["Q&amp;A", "it&#39;s", "it&#x27;s", "R&D; a&nbsp;b"],
    "escape": ["caf\\u00e9", "\\U0001F600", "\\u{1F600}"],
    "placeholder": [
        *("Hi {name}", "{{ user.name }}", "${PRICE}", "{first name}", "{0}", "%(name)s", "{total:.2f}"),
        *("[Your Name]", "[INSERT LINK]", "[link]", "<PRODUCT_NAME>", "https://example.com/{id}"),
    ],
}
ORDINARY = [
    *("2*3*4", "2 * 3 * 4", "2**3**4", "snake_case_name", "__init__.py", "*args and **kwargs", "f**k, s**t"),
    *("@some_user_ and @_other_", "#_tag_", "https://example.com/?q=_ab_&x=*cd*&copy=1", "*.py or *.js"),
    *("Q&A; R&D; AT&T", "Lehrer*innen und Schüler*innen", "Free*\n*Terms apply", "* one\n* two", "5* and 4*"),
    *(
        "¯\\_(ツ)_/¯",
        "(*^_^*)",
        "(*´ω`*)",
        "(*ﾟｰﾟ*)",
        "*o*",
        "-_- ^_^",
        "m(_ _)m",
        "_(:3」∠)_",
        "{o_o}",
        "{^_^}",
    ),
    *("[BREAKING] news", "[1/3] Go", "[Video](2 min)", "{1, 2}", "C:\\users", "I <3 it > all", "___ is best"),
    *('"Quoted", she said', '["Heroes"] is out', "~~~ hello ~~~", "100%sure"),
]


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in MISTAKES for text in MISTAKES[kind]])
def test_a_leftover_is_named_once(kind, text):
    [sentence] = leftovers(text)
    assert kind in sentence


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_writing_has_none(text):
    assert list(leftovers(text)) == []


def test_the_warning_says_where_and_what():
    [warning] = content_warnings(Content((PartContent("Which?", poll=Poll(("Tea", "{option}"))),)))
    assert warning.startswith("Poll option 2 seems to hold an unfilled placeholder ('{option}')")
