"""Passwords in cameras' addresses: hiding them, putting them back, and encoding them."""

import re
from collections.abc import Iterator
from urllib.parse import quote

HIDDEN = "***"

_OPTION = re.compile(r"(\w*)=([^&]+)")
_HARMLESS = re.compile(
    r"(channel|subtype|stream|profile|streamprofile|resolution|fps|camera|videocodec|compression"
    r"|transportmode|unicast|proto|action|mode|latency|timeout|\w+_size|user|username)=[\w.-]+",
    re.IGNORECASE,
)
_BARE_PERCENT = r"%(?![\da-fA-F]{2})"
_HOST = r"(?:localhost|\[[\da-f:]+\]|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?]|$)"


def _split_login(address: str) -> tuple[str, str, str]:
    """Return an address's scheme, its login if it has one, and the rest."""
    scheme, rest = re.findall(r"(\w+:/+)?(.*)", address, re.DOTALL)[0]
    if re.match(_HOST, rest) or re.match(r"[\w-]+(:\d+)?/[^@]*\?\w+=", rest) or ":" not in address:
        return scheme, "", rest  # Any @ belongs to the path, or to an option.
    # The login ends before the first thing that is plainly a host, or else at the last @.
    for pattern in (rf"(.+?)@({_HOST}.*)", r"(.+?)@([\w-]+(?::\d+)?/[^@]*\?\w+=.*)", r"(.+)@(.*)"):
        if login := re.fullmatch(pattern, rest, re.DOTALL):
            return scheme, login[1], login[2]
    return scheme, "", rest


def _hide(text: str, kept: re.Pattern[str] | None) -> str:
    """Hide the values of options, and whatever lies before an @ that is still left."""
    text = _OPTION.sub(
        lambda match: match[0] if kept and kept.fullmatch(match[0]) else f"{match[1]}={HIDDEN}",
        text,
    )
    return re.sub(r"^.+@", f"{HIDDEN}@", text, flags=re.DOTALL)


def redact(address: str) -> str:
    """Return an address, even a mistyped one, without its login or the values of its options."""
    scheme, login, rest = _split_login(address)
    return scheme + (f"{HIDDEN}@" if login else "") + _hide(rest, None)


def without_secrets(address: str) -> str:
    """Return an address that keeps its user's name, and the options known to be harmless."""
    scheme, login, rest = _split_login(address)
    user = login.partition(":")[0] + ":" if scheme and ":" in login else ""
    return scheme + (f"{user}{HIDDEN}@" if login else "") + _hide(rest, _HARMLESS)


def hidden_parts(address: str) -> list[str]:
    """Return what to call each part of an address that was hidden, in order."""
    return [
        f"“{option}”" if option else "password" if colon else "user:password"
        for option, colon in re.findall(rf"(?:(\w+)=|(:))?{re.escape(HIDDEN)}", address)
    ]


def with_secrets(address: str, secrets: Iterator[str]) -> str:
    """Return an address with the next of some secrets, as typed, in each hidden place."""

    def encoded(place: re.Match[str]) -> str:
        return place[1] + quote(next(secrets), safe={"": ":", "=": "="}.get(place[1], ""))

    return re.sub(rf"([:=]?){re.escape(HIDDEN)}", encoded, address)


def encode_login(address: str) -> str:
    """Return an address whose login is safe to parse. What is already encoded stays as it is."""
    scheme, login, rest = _split_login(address)
    if not login:
        return address
    return f"{scheme}{quote(re.sub(_BARE_PERCENT, '%25', login), safe=':%')}@{rest}"
