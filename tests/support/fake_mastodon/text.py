"""Counts and renders a text, by simpler rules than the product's and sharing no code with them."""

import html
import re

import regex

_ENTITY = re.compile(
    r"(?P<link>https?://[\w.-]+\.[a-z]{2,}(?:[/?][^\s<>]*[^\s<>.,!?)]|/)?)"
    r"|(?<![\w=/])@(?P<name>\w+)(?:@(?P<domain>[\w.-]*\w))?"
    r"|(?<![\w/])#(?P<tag>\w*[^\W\d]\w*)"
)


def length(text, link_length):
    def counted(found):
        return "x" * link_length if found["link"] else f"@{found['name']}" if found["name"] else found[0]

    return len(regex.findall(r"\X", _ENTITY.sub(counted, text)))


def mentioned(server, text):
    names = {found[0][1:].lower() for found in _ENTITY.finditer(text) if found["name"]}
    local = {name.removesuffix(f"@{server.domain}").removesuffix("@127.0.0.1") for name in names}
    return [user for user in server.users if user.acct.lower() in local]


def profile_url(server, user):
    return f"{f'https://{user.domain}' if user.domain else server.url}/@{user.username}"


def render(server, text):
    """A link is split into spans, and a mention loses its domain."""
    pieces, done = [], 0
    for found in _ENTITY.finditer(text):
        pieces += [html.escape(text[done : found.start()]), _entity(server, found)]
        done = found.end()
    whole = "".join([*pieces, html.escape(text[done:])])
    return "".join(f"<p>{each.replace(chr(10), '<br />')}</p>" for each in re.split(r"\n\n+", whole) if each)


def _entity(server, found):
    if link := found["link"]:
        scheme, mark, rest = link.partition("://")
        spans = (
            ("invisible", scheme + mark),
            ("ellipsis" * (len(rest) > 30), rest[:30]),
            ("invisible", rest[30:]),
        )
        inside = "".join(f'<span class="{kind}">{html.escape(piece)}</span>' for kind, piece in spans)
        return f'<a href="{html.escape(link)}" rel="nofollow noopener">{inside}</a>'
    if tag := found["tag"]:
        return f'<a href="{server.url}/tags/{tag}" class="mention hashtag" rel="tag">#<span>{tag}</span></a>'
    for user in mentioned(server, found[0]):
        link = (
            f'<a href="{profile_url(server, user)}" class="u-url mention">@<span>{user.username}</span></a>'
        )
        return f'<span class="h-card">{link}</span>'
    return found[0]
