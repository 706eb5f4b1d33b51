"""Which names and URLs a pool may have."""

import re
from pathlib import Path

from memcli.disk.locations import is_pool_name
from memcli.errors import BadInput

_SCHEMES = ("https", "http", "ssh", "git", "file")


def check_name(name: str) -> None:
    if not is_pool_name(name):
        raise BadInput(
            f"{name!r} cannot name a pool",
            'Use up to 64 lower-case letters, digits, - and _, other than "repo", "private" and Windows\'s devices.',
        )


def checked(url: str) -> str:
    """The URL, or a local path made absolute. Git takes `helper::` and unknown schemes for programs to run."""
    scheme, has_scheme, rest = url.partition("://")
    host = (rest if has_scheme else url).partition("/")[0]
    if (
        not url.strip()
        or not url.isprintable()
        or re.match(r"[\w+.-]*::", url)
        or any(part.startswith("-") for part in host.split("@"))
        or (has_scheme and scheme not in _SCHEMES)
    ):
        raise BadInput(
            f"{public(url)!r} is not a URL for a pool", f"Give a path, or one of {', '.join(_SCHEMES)}."
        )
    return url if has_scheme or re.match(r"[^/\\]{2,}:", url) else str(Path(url).expanduser().resolve())


def public(url: str) -> str:
    """Without credentials. Over ssh the user is part of the address; elsewhere it may be a token."""
    scheme, has_scheme, rest = url.partition("://")
    if not has_scheme:
        return url
    user, _, place = ("", "", rest) if scheme == "file" else rest.rpartition("@")
    login = f"{user.partition(':')[0]}@" if user and scheme == "ssh" else ""
    return f"{scheme}://{login}{place.partition('?')[0]}"
