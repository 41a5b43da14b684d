import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from social.kernel.hosts import punycode_length
from social.kernel.links import Link, find_cashtags, find_links, find_mentions, link_host, linked_post_ids


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("See Matrix.org, or https://a.dev/x?b=1&c=2.", ["Matrix.org", "https://a.dev/x?b=1&c=2"]),
        ("(https://a.org/wiki/Up_(film))", ["https://a.org/wiki/Up_(film)"]),
        ("Read this.https://a.org:8080/b!", ["https://a.org:8080/b"]),
        ("詳細はexample.jpを見て", ["example.jp"]),
        ("http://例え.jp/ and shop.みんなで", ["http://例え.jp/", "shop.みんな"]),
        ("http://a_b.example.org http://a_b.org", ["http://a_b.example.org"]),
        ("https://t.co/abc's", ["https://t.co/abc"]),
        ("me@example.com first.name@example.com #a.com $a.com v1.2 notes.txt e.g. this", []),
        ("a" * 63 + ".com " + "b" * 64 + ".com", ["a" * 63 + ".com"]),
        ("http://" + "語" * 60 + ".com", []),
        ("https://a.org/" + "a" * 4096, []),
    ],
)
def test_links_are_found_as_x_finds_them(text, urls):
    assert [link.url for link in find_links(text)] == urls


def test_a_link_knows_its_place():
    assert find_links("😀 a.org!") == [Link(2, 7, "a.org")]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("ab-あいé"), max_size=63))
def test_punycode_length_agrees_with_the_codec(label):
    assert punycode_length(label) == len(label.encode("punycode"))


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("HTTPS://WWW.Example.com:8443/a@b.org", "www.example.com"),
        ("example.com?next=http://b.org", "example.com"),
        ("https://good.org:x@other.org./", "other.org"),
        ("BÜCHER.de", "xn--bcher-kva.de"),
        ("bu\u0308cher.de", "xn--bcher-kva.de"),
        ("http://XN--bcher-kva.de", "xn--bcher-kva.de"),
        ("faß.de", "xn--fa-hia.de"),
    ],
)
def test_a_host_has_one_spelling(url, host):
    assert link_host(url) == host


def test_links_to_posts_are_found_on_x_and_its_mirrors():
    text = (
        "x.com/a/status/1, (HTTPS://Mobile.Twitter.com/a/Statuses/2?s=9) www.x.com/i/web/status/3 "
        "https://vxtwitter.com/a/status/4/photo/1 見てfixupx.com/a/status/5 x.com/b/status/1 "
        "x.com/a netflix.com/a/status/6 x.com.example.org/a/status/7"
    )
    assert linked_post_ids(text) == ["1", "2", "3", "4", "5"]


def test_mentions_leave_out_addresses_and_links():
    assert find_mentions(".@Ann, ＠bob @ann me@example.com https://a.org/@carl @d@e.org") == ["ann", "bob"]


def test_a_repeated_cashtag_counts_twice():
    assert find_cashtags("$ABC $ABC, $brk.b $5 US$X $TOOLONGX") == ["ABC", "ABC", "brk.b"]


@pytest.mark.parametrize(
    "link",
    [
        "x.com/@bob/status/ID",
        "https://x.com./bob/status/ID",
        "https://me:secret@X.com:443//bob//status//ID",
        "https://%78.com/bob/%73tatus/%31%32%33",
        "https://x.com/bob/likes/../status/./ID",
        "https://x.com/i/lists/%2e%2e/%2e%2e/bob/status/a/../ID",
        "https://x.com\\bob\\status\\ID",
        "https://ｘ。com/bob/sta\u200btus/ID",
        "https://twitter.com/#!/bob/status/ID",
        "https://x.com/intent/retweet?tweet_id=ID",
        "https://x.com/intent/post?text=a%20b&in_reply_to=ID",
        "https://x.com?next=%252Fbob%252Fstatus%252FID",
    ],
)
def test_a_link_to_a_post_is_found_in_any_disguise(link):
    assert linked_post_ids(f"See {link.replace('ID', '123')}.") == ["123"]


def test_every_id_in_a_link_counts_unless_it_is_known_to_be_no_post():
    long = "1234567890123456789"
    assert set(linked_post_ids("x.com/me/status/1/../../../bob/status/2")) == {"1", "2"}
    assert linked_post_ids(f"x.com/some/new/page?anything={long}") == [long]
    others = f"x.com/i/lists/{long} x.com/intent/follow?user_id={long} x.com/bob2027?s=20 example.com/{long}"
    assert linked_post_ids(others) == []
