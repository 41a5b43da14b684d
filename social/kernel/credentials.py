"""Recognises text that is shaped like a secret."""

import re

_TOKEN = "[A-Za-z0-9_-]"
# A real secret has a digit in it; a long hyphenated phrase or a placeholder has none.
_HAS_DIGIT = r"(?=[A-Za-z_+/=%.~-]{0,200}[0-9])"
_START = "(?<![A-Za-z0-9])"

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY|AGE-SECRET-KEY-1[A-Z0-9]{50}",
    "an X token": (
        rf"{_START}(?:A{{18,24}}+[B-Za-z0-9%][A-Za-z0-9%]{{50}}"
        r"|[0-9]{5,19}-(?![0-9a-f]{30})(?=[a-z0-9]{0,40}[A-Z])[A-Za-z0-9]{30,50}(?![A-Za-z0-9-]))"
        # OAuth 2.0 tokens are base64 that ends in ":at:1" or ":rt:1", at any of three alignments.
        r"|(?<=[A-Za-z0-9_-]{70})(?:OmF0Oj|OnJ0Oj|phdDo|pydDo|6YXQ6|6cnQ6)[A-Za-z0-9]{1,3}(?![A-Za-z0-9])"
    ),
    "a JSON web token": rf"(?<!{_TOKEN})eyJ{_TOKEN}{{8,}}+\.eyJ{_TOKEN}{{8,}}+\.{_TOKEN}{{8}}",
    "a password in a link": r"://[^\s/:@]{0,100}+:[^\s/@]{1,200}+@[A-Za-z0-9\[]",
    "a webhook address": (
        r"hooks\.slack\.com/services/T[A-Z0-9]{6,20}/B[A-Z0-9]{6,20}/[A-Za-z0-9]{20}"
        rf"|discord(?:app)?\.com/api/webhooks/[0-9]{{10,20}}/{_TOKEN}{{40}}"
    ),
    "an API key": (
        rf"{_START}(?:(?:AKIA|ASIA)[A-Z0-9]{{16}}(?![A-Za-z0-9])"
        r"|gh[pousr]_[A-Za-z0-9]{30}|github_pat_[A-Za-z0-9_]{40}"
        rf"|glpat-{_TOKEN}{{20}}|AIza{_TOKEN}{{35}}|ya29\.{_TOKEN}{{30}}|GOCSPX-{_TOKEN}{{24}}"
        r"|xox[abeprs]-[0-9][A-Za-z0-9-]{15}|[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9+/]{24}"
        rf"|sk-(?:(?:ant|proj|svcacct|admin|or)-{_HAS_DIGIT}{_TOKEN}{{32}}|[A-Za-z0-9]{{32}})"
        rf"|(?:hf|npm|gsk)_[A-Za-z0-9]{{30}}|xai-[A-Za-z0-9]{{40}}|pypi-AgE{_TOKEN}{{40}}"
        rf"|SG\.{_TOKEN}{{22}}\.{_TOKEN}{{40}})"
        rf"|(?<![0-9])[0-9]{{8,10}}:AA{_TOKEN}{{33}}"
    ),
    "a password or token": (
        r"(?ai:(?:api|access|secret|private|consumer|account)[ _-]?key|secret"
        r"|(?:access|auth|api|refresh|bearer|bot)[ _-]?token)"
        rf"""["']? {{0,3}}[:=] {{0,3}}["']?{_HAS_DIGIT}[A-Za-z0-9_+/=%~-]{{16}}"""
        r"""|(?ai:password|passwd)["']? {0,3}[:=] {0,3}["']?(?!https?:)(?=\S{0,40}[0-9])\S{8}"""
        rf"|Bearer {_HAS_DIGIT}[A-Za-z0-9_+/=%.~-]{{24}}"
        r"|Authorization: Basic [A-Za-z0-9+/]{12}"
    ),
}


def credential_kind(text: str) -> str | None:
    """What sort of secret the text seems to hold, such as "an API key". Never the secret itself."""
    return next((kind for kind, shape in _SHAPES.items() if re.search(shape, text)), None)
