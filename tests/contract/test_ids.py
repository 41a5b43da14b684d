import pytest

from social.contract.errors import Code, PostdeskError
from social.contract.ids import parse_handle, parse_post_id, parse_user_id, post_url


@pytest.mark.parametrize(
    "value",
    [
        " 123\n",
        "https://x.com/jack/status/123",
        "HTTP://Mobile.Twitter.com/jack/statuses/123?s=20",
        "x.com/i/web/status/123",
        "https://fxtwitter.com/jack/status/123/photo/1",
    ],
)
def test_a_post_is_named_by_its_id_or_its_url(value):
    assert parse_post_id(value) == "123"


@pytest.mark.parametrize(
    ("parse", "value"),
    [
        *((parse_post_id, v) for v in ["", "1" * 20, "١٢٣", "-1", "1.4e18", "1/../2", "\ud800", "9" * 9999]),
        (parse_post_id, "https://notx.com/a/status/1"),
        (parse_post_id, "https://x.com.example.org/a/status/1"),
        (parse_post_id, "https://x.com/a/status/12o45"),
        (parse_post_id, "https://x.com/a/status/" + "1" * 20),
        (parse_post_id, "x.com/a/status/1 x.com/a/status/2"),
        (parse_user_id, "@jack"),
        *((parse_handle, v) for v in ["", "@", "@@a", "a" * 16, "a b", "é", "a/b"]),
    ],
)
def test_anything_else_is_refused_briefly_with_the_fix(parse, value):
    with pytest.raises(PostdeskError, match="Give ") as caught:
        parse(value)
    assert caught.value.code is Code.INVALID_INPUT
    assert len(caught.value.message.encode()) < 250


def test_handles_and_user_ids_are_trimmed():
    assert parse_handle(" @Jack_1 ") == "Jack_1"
    assert parse_user_id(" 12 ") == "12"


def test_a_post_has_a_url_even_without_a_handle():
    assert post_url("jack", "20") == "https://x.com/jack/status/20"
    assert post_url("", "20") == "https://x.com/i/status/20"
