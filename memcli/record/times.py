"""Instants and durations, as records and command lines spell them."""

import re
import time
from datetime import UTC, datetime, timedelta

from memcli.errors import BadInput

DAY = 86_400
INSTANT = r"^\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d(:\d\d(\.\d+)?)?([Zz]|[+-]\d\d(:?\d\d)?)?)?$"
_INSTANT = re.compile(INSTANT, re.ASCII)
DURATION = (
    r"^(\d{1,9}(\.\d+)?[smhdw]|P(?=\d|T\d)(\d{1,9}W)?(\d{1,9}D)?(T(\d{1,9}H)?(\d{1,9}M)?(\d{1,9}S)?)?)$"
)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_FIRST_INSTANT = -62_135_596_800  # the first day of the year 1
_LAST_INSTANT = 253_402_214_400  # the last day of the year 9999


def timestamp(text: str) -> float:
    """Seconds since the epoch for an ISO 8601 date or time. With no zone it is UTC."""
    try:
        if _INSTANT.fullmatch(text):
            moment = datetime.fromisoformat(text.upper())
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except ValueError:
        pass
    raise BadInput(f"{text!r} is not a date", "Write it as 2026-03-31 or 2026-03-31T14:00:00Z.")


def seconds(duration: str | float) -> float:
    """The length of `30d`, `P30D` or a number of seconds."""
    if not isinstance(duration, str):
        return float(duration)
    if not re.fullmatch(DURATION, duration, re.ASCII):
        raise BadInput(f"{duration!r} is not a duration", "Write it as 90m, 12h, 30d or 2w.")
    parts = re.findall(r"([\d.]+)([a-z])", duration.lower())
    return sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in parts)


def moment(text: str) -> float:
    """A date, or a duration that counts back from now."""
    return time.time() - seconds(text) if re.fullmatch(DURATION, text, re.ASCII) else timestamp(text)


def end_of(text: str) -> float:
    """Like `moment`, but a bare day lasts to its end."""
    return moment(text) + (DAY if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else 0)


def last_moment(text: str) -> float:
    """The last instant that is still within what `text` names."""
    return max(end_of(text) - 0.001, moment(text))


def as_datetime(when: float) -> datetime:
    """On Windows, `datetime.fromtimestamp` fails before 1970 and after 3000."""
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=when)


def instant(when: float) -> str:
    """The spelling that `mem` writes: UTC, to the millisecond where that is not zero."""
    when = min(max(when, _FIRST_INSTANT), _LAST_INSTANT)
    text = as_datetime(when).isoformat(timespec="milliseconds")
    return text.removesuffix("+00:00").removesuffix(".000") + "Z"
