"""What a path must be like to survive a checkout on Windows or macOS."""

import re
import unicodedata

_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"\\|?*\0-\x1f]|[. ]$')
_LONGEST_NAME = 255  # bytes


def folded(path: str) -> str:
    """Equal for two paths that some disk takes for one. NTFS compares in upper case, APFS by case folding."""
    if path.isascii():
        return path.lower()
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).upper().casefold())


def is_portable(path: str) -> bool:
    return not any(
        _DEVICE.fullmatch(name)
        or _FORBIDDEN.search(name)
        or len(name.encode(errors="replace")) > _LONGEST_NAME
        for name in path.split("/")
    )
