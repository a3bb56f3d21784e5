"""Passwords in cameras' addresses: hiding them, putting them back, and encoding them."""

import re
from collections.abc import Iterator
from urllib.parse import quote

HIDDEN = "***"

_OPTION = re.compile(r"(\w*)=([^&]+)")
_HARMLESS = re.compile(
    r"(channel|subtype|stream|profile|resolution|fps|camera|videocodec|user|username)=[a-z0-9.]+",
    re.IGNORECASE,
)
_HOST = r"(?:localhost|\[[\da-f:]+\]|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?]|$)"


def redact(address: str) -> str:
    """Return an address, even a mistyped one, without its login or the values of its options."""
    address = re.sub(r"^(\w+:/+)?(?=.*:.*@).*@", rf"\1{HIDDEN}@", address, flags=re.DOTALL)
    return _OPTION.sub(rf"\1={HIDDEN}", address)


def without_secrets(address: str) -> str:
    """Return an address that keeps its user's name, and the options known to be harmless."""
    start, rest = "", redact(address)
    if login := re.match(r"(\w+://[^:/=]+:).*@(.*)", address, re.DOTALL):
        start, rest = f"{login[1]}{HIDDEN}@", login[2]
    elif "@" not in address:
        rest = address
    return start + _OPTION.sub(
        lambda one: one[0] if _HARMLESS.fullmatch(one[0]) else f"{one[1]}={HIDDEN}", rest
    )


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
    if re.match(rf"\w+://{_HOST}", address):
        return address  # Any @ belongs to the path.
    login = re.match(rf"(\w+://)(.*?:.*?)(@{_HOST}.*)", address, re.DOTALL) or re.match(
        r"(\w+://)(.*:.*)(@.*)", address, re.DOTALL
    )
    if not login:
        return address
    return login[1] + quote(re.sub(r"%(?![\da-fA-F]{2})", "%25", login[2]), safe=":%") + login[3]
