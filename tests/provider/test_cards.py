import pytest

from social.provider import cards
from tests.support.file_site import serving


def test_a_page_is_read_for_its_own_preview():
    html = """<TITLE>Tab</TITLE><meta content='1 > 0 &amp;
        more' property="og:title"/><meta name=description content=Short>
        <meta name="twitter:image" content="/a.png">"""
    assert cards.read(html, "https://example.com/x/y") == cards.Preview(
        "1 > 0 & more", "Short", "https://example.com/a.png"
    )


@pytest.mark.parametrize("html", ["", "<title> </title>", '<meta name="' * 9000, f"<title>&#{'9' * 9000};"])
def test_a_page_without_a_title_has_none(html):
    assert cards.read(html, "https://example.com") is None


def test_the_pages_own_encoding_is_used_and_other_files_are_left(tmp_path):
    (tmp_path / "a.html").write_bytes('<meta charset="shift_jis"><title>茶</title>'.encode("shift_jis"))
    (tmp_path / "a.txt").write_text("<title>Text</title>")
    with serving(tmp_path) as url:
        page, text = (
            cards.fetch(f"{url}/a.{kind}", allow_private=True, seconds=5) for kind in ("html", "txt")
        )
    assert (page.title, text) == ("茶", None)
