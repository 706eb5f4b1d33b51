"""Fake secrets, made at run time so that no file of the project trips a scanner."""

import random
import re
import string

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "A": string.ascii_uppercase + string.digits,
    "h": "0123456789abcdef",
    "d": string.digits,
}


def fake(template, seed=0):
    """A sample in the notation of memcli/record/secrets/rules.py, filled in."""
    chance = random.Random(f"{template}{seed}")
    filled = re.sub(
        r"«(\w)(\d+)»", lambda m: "".join(chance.choices(_ALPHABETS[m[1]], k=int(m[2]))), template
    )
    return filled.replace("«»", "")
