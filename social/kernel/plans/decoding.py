"""Bytes to text. An encoding that could only be guessed at is refused."""

import codecs
import re

from social.contract.errors import invalid

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 4096
# Western words never hold so many accented letters in a row; Cyrillic, Greek, Arabic and CJK ones do.
_OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{4}|[\x80-\x84\x86-\x90\xa1-\xff]{6}")
# Where Mac Roman keeps its accented letters, Windows-1252 has signs that never stand inside a word.
_MAC_LETTER = re.compile(rb"[a-z][\x80\x82-\x84\x86-\x8c\x8e\x9f][a-z ]")
_SAVE_AS_UTF8 = "Save it as “CSV UTF-8” or as xlsx."


def decode(data: bytes) -> tuple[str, list[str]]:
    """The text, and a note if the encoding deserves a look at the result."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    try:
        return data.decode(encoding or "utf-8").lstrip("\ufeff"), []
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    if encoding or _is_mostly_utf8(data):
        raise invalid(f"Line {line} has a damaged character, or one in another encoding. {_SAVE_AS_UTF8}")
    unknown = invalid(f"The file's encoding is not UTF-8, UTF-16 or Windows-1252. {_SAVE_AS_UTF8}")
    if _OTHER_SCRIPT.search(data) or _MAC_LETTER.search(data):
        raise unknown
    try:
        return data.decode("cp1252"), ["The file was read as Windows-1252. Check its accented letters."]
    except UnicodeDecodeError:
        raise unknown from None


def _unmarked_utf16(data: bytes) -> str | None:
    sample = data[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) <= len(sample) / 16 or min(even, odd) > max(even, odd) / 4:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 2 <= beyond_ascii
