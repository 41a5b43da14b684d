"""Texts of a long post's size, each shaped to make one step of counting slow."""

from itertools import count, islice

SIZE = 25_000


def _repeat(unit, prefix="", suffix=""):
    return (prefix + unit * SIZE)[: SIZE - len(suffix)] + suffix


def _varied(make):
    """No two units alike, so that no cache can help."""
    return "".join(islice(map(make, count()), SIZE // 4))[:SIZE]


def _han(seed, size, spread):
    return "".join(chr(0x4E00 + (seed * 31 + at * at * 7919) % spread) for at in range(size))


HARD_TEXTS: dict[str, str] = {
    "prose": _repeat("We ship on Monday. Read more, then tell us what you think. "),
    "one word": _repeat("a", suffix=".com"),
    "letters and dots": _repeat("a."),
    "accents and dots": _repeat("é."),
    "accents and dashes": _repeat("é-", suffix="."),
    "dots after a scheme": _repeat("a.", "http://"),
    "underscored domains": _repeat("a_b.com."),
    "near links": _repeat("a.b "),
    "near links among CJK": _repeat("a.あ"),
    "dense links": _repeat("a.co "),
    "dense links with paths": _repeat("a.co/ "),
    "dense links among CJK": _repeat("a.coあ"),
    "dense accented links": _repeat("é.co "),
    "links and emoji": _repeat("a.co©"),
    "schemes": _repeat("http://"),
    "short links": _repeat("http://t.co/a+"),
    "short international hosts": _varied(lambda n: f"http://{_han(n, 8, 20_000)}.com "),
    "long international hosts": _varied(lambda n: f"http://{_han(n, 59, 20_000)}.com "),
    "many international labels": _varied(
        lambda n: "http://" + ".".join(_han(n * 20 + at, 12, 20_000) for at in range(20)) + ".com "
    ),
    "CJK and a dot": _repeat("漢", suffix="."),
    "CJK and dots after a scheme": _repeat("漢.", "http://"),
    "open parentheses": _repeat("(", "http://a.com/"),
    "closed parentheses": _repeat("(a)", "http://a.com/"),
    "links in parentheses": _repeat("a.co/("),
    "path of punctuation": _repeat(".", "http://a.com/"),
    "query of punctuation": _repeat("?", "http://a.com/"),
    "joiners": _repeat("\u200d"),
    "joiner chain": _repeat("👨\u200d"),
    "unfinished sequences": _repeat("👩🏽\u200d❤\ufe0f\u200d💋\u200d"),
    "families": _repeat("👨\u200d👩\u200d👧\u200d👦"),
    "keycaps": _repeat("1\u20e3"),
    "flags": _repeat("🇦"),
    "skin tones": _repeat("🏽"),
    "copyright signs": _repeat("©"),
    "alternating marks": _repeat("\u0301\u0316", "a"),
    "marks in falling order": "a" + "\u0301" * (SIZE // 2) + "\u0316" * (SIZE // 2 - 1),
    "vowels that decompose into marks": _repeat("\u0f73"),
    "decomposed accents": _repeat("e\u0301"),
    "Hangul and one mark": _repeat("각", suffix="e\u0301"),
    "notes that expand": _repeat("\U0001d160"),
    "narrow and wide": _repeat("aあ"),
}
