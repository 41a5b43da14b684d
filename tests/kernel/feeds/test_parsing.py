from datetime import UTC, datetime

import pytest

from social.contract.errors import Code
from social.contract.feeds import WebPage
from social.kernel.feeds import parse
from tests.support.drafts import refused
from tests.support.feeds import rss

SITE = "http://127.0.0.1:1"
URL = f"{SITE}/blog/feed.xml"
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
ITEM = f"<item><title>Café</title><link>{SITE}/a</link></item>"


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>T</title><entry>{entry}</entry></feed>'


def channel(item):
    return f'<rss version="2.0"><channel><item>{item}</item></channel></rss>'


def only(document):
    (item,) = parse(document if isinstance(document, bytes) else document.encode(), URL).items
    return item


@pytest.mark.parametrize(
    "document",
    [
        f'<rdf:RDF {RDF} xmlns="http://my.netscape.com/rdf/simple/0.9/"><channel/>{ITEM}</rdf:RDF>',
        f'<!DOCTYPE rss SYSTEM "{SITE}/rss-0.91.dtd"><rss version="0.91"><channel>'
        f"{ITEM.replace('é', '&eacute;')}</channel></rss>",
        f'<rss version="0.92"><channel>{ITEM}</channel></rss>',
        f'<rdf:RDF {RDF} xmlns="http://purl.org/rss/1.0/"><channel/>{ITEM}</rdf:RDF>',
        f'<b>Warning</b>: line 3\n<?xml version="1.0"?><!-- <html> --><rss><channel>{ITEM}</channel></rss>',
        atom(f'<title>Café</title><link rel="replies" href="/c"/><link href="{SITE}/a"/>'),
        atom('<title>Café</title><link href="../a"/>'),
        atom('<title>Café</title><link href="a"/>').replace("<entry>", f'<entry xml:base="{SITE}/">'),
        channel("<title>Café</title><link>\n /a \n</link>"),
        channel(f"<title>Café</title><guid>{SITE}/a</guid>"),
        channel('<title>Café</title><guid>7</guid><enclosure url="/a" type="audio/mpeg"/>'),
    ],
)
def test_every_kind_of_feed_is_read(document):
    item = only(document)
    assert (item.title, item.link) == ("Café", f"{SITE}/a")


@pytest.mark.parametrize(
    ("title", "encoding", "declared"),
    [
        ("“Café”", "cp1252", "ISO-8859-1"),
        ("“Café”", "cp1252", ""),
        ("“Café”", "cp1252", "utf-8"),
        ("“Café”", "utf-8", ""),
        ("“Café”", "utf-8", "ISO-8859-1"),
        ("“Café”", "utf-8-sig", "no-such"),
        ("“Café”", "utf-16", "utf-16"),
        ("Привет", "cp1251", "windows-1251"),
        ("Сегодня вышла новая версия нашей программы", "koi8-r", ""),
        ("日本語", "shift_jis", "Shift_JIS"),
        ("日本語", "iso2022_jp", "ISO-2022-JP"),
    ],
)
def test_encodings_are_read_even_if_wrongly_named(title, encoding, declared):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    assert only((declaration + channel(f"<title>{title}</title>")).encode(encoding)).title == title


@pytest.mark.parametrize(
    ("document", "title"),
    [
        (channel("<title>Q&amp;A</title>"), "Q&A"),
        (channel("<title>Q&A is not XML</title>"), "Q&A is not XML"),
        (channel("<title>&#xD800;&#99999999;&#0;&#8217;&hellip;&no;</title>"), "\ufffd" * 3 + "’…&no;"),
        (channel("<title>It&amp;#8217;s Q&amp;amp;A</title>"), "It’s Q&A"),
        (channel("<title>Write &amp;amp;lt; for it</title>"), "Write &lt; for it"),
        (channel("<title>Vec&lt;T&gt; and 1 &lt; 2</title>"), "Vec<T> and 1 < 2"),
        (channel("<title><![CDATA[<b>Bo</b>ld<script>x()</script> &lt;i&gt;]]></title>"), "Bold <i>"),
        (channel("<title>A\u202e\n\tB</title>"), "A B"),
        (atom("<title>&lt;b&gt;Plain&lt;/b&gt; &amp;amp;</title>"), "<b>Plain</b> &amp;"),
        (atom('<title type="html">&lt;em&gt;A&lt;/em&gt; &amp;amp; B</title>'), "A & B"),
        (atom('<title type="xhtml"><div><em>A</em> &amp; &lt;B&gt;</div></title>'), "A & <B>"),
    ],
)
def test_entities_are_decoded_once_and_tags_removed(document, title):
    assert only(document).title == title


def test_a_summary_is_the_text_of_the_description_or_else_of_the_content():
    html = '<style>p {}</style><p>One<img alt="a > b"></p><!-- no --><p>1 < 2&nbsp;?a&copy=2<br>end'
    assert only(rss({"description": html})).summary == "One 1 < 2 ?a&copy=2 end"
    assert only(atom('<content type="html">&lt;p&gt;Body&lt;/p&gt;</content>')).summary == "Body"


@pytest.mark.parametrize("item", [{"link": "javascript:alert(1)"}, {"link": "http://["}, {"guid": "42"}])
def test_only_a_web_address_is_a_link(item):
    assert only(rss({"title": "A"} | item)).link == ""


def test_a_link_stays_in_one_piece():
    assert only(rss({"link": "/é a%20b?c=1&d={e}"})).link == f"{SITE}/%C3%A9%20a%20b?c=1&d=%7Be%7D"


def test_a_date_may_be_missing_or_nonsense():
    dates = ("Mon, 07 Jun 2027 14:00:00 +0200", "", "soon", "Mon, 01 Jan 0001 00:00:00 +0000")
    found = [only(rss({"title": "A", "pubDate": date})).published_at for date in dates]
    assert found == [datetime(2027, 6, 7, 12, tzinfo=UTC), None, None, None]


def test_a_web_page_gives_the_feeds_that_it_advertises():
    links = '<link rel="stylesheet" href="a.css">'
    links += '<link rel=alternate type="application/rss+xml" href="rss?a&amp;b">'
    assert parse(f"<!DOCTYPE html>{links}<rdf:RDF >".encode(), URL) == WebPage((f"{SITE}/blog/rss?a&b",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32"])
def test_declared_entities_are_refused(encoding):
    with refused(Code.INVALID_INPUT, "entities"):
        only(('<!DOCTYPE rss [<!ENTITY a "aaaa">]>' + channel("<title>&a;</title>")).encode(encoding))


def test_an_article_about_entities_is_read():
    assert (
        only(channel('<title>A</title><description><![CDATA[<!ENTITY a "b">]]></description>')).title == "A"
    )


@pytest.mark.parametrize(
    ("body", "saying"),
    [
        (b"", "empty"),
        (b'{"items": []}', "JSON"),
        (b"<urlset/>", "not an RSS or Atom feed"),
        (__file__.encode(), "not an RSS or Atom feed"),
        (rss({"title": "A", "link": "/a"})[:-33], "cut off"),
    ],
    ids=["empty", "JSON", "sitemap", "a file's name", "cut off"],
)
def test_what_is_no_feed_is_named(body, saying):
    with refused(Code.INVALID_INPUT, saying):
        parse(body, URL)
