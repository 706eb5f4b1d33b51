"""Telling a secret from the placeholders, variables and code that stand in the same places."""

import re

# Patterns stay text here, and `re` compiles each on first use: most writes need none of them.
PASSWORD_NAMES = r"pass(?:word|wd|phrase)|pwd|(?<=[_.-])pass"
TOKEN_NAMES = (
    r"token|secret|credentials?|api[ _-]?key"
    r"|(?:access|account|app|auth|client|encryption|license|master|private|secret|signing)[_-]?key(?:_base)?"
)
_NAME = rf"(?i)(?:(?P<password>{PASSWORD_NAMES})|{TOKEN_NAMES})\Z"
_HARMLESS_NAME = (
    r"(?i)(?:page|next|continuation|cursor|idempotency|design|colou?r|[be]os|pad|unk|stop)[ _.-]?token\Z"
    r"|(?:first|second|last|single|multi|one|two|must|render|proxy|fastcgi|uwsgi|grpc|_and|_or)[_.-]pass\Z"
    r"|(?-i:(?<![A-Z_])(?:OLD)?PWD)\Z"
)
_VARIABLE = r"\$[{(]|\{\{|\A(?:\$[A-Za-z_][\w:.]*+\Z|\$\d\Z|%\w++%|%\(?\w*+\)?\Z|#?\{|<|\[)"
_FILLED_IN = (
    r"(?i)xxxx|\*\*\*|\.\.\.|…|•••|\[masked:|example|placeholder|redacted|change[_-]?(?:me|this|it)|replace[_-]?me"
    r"|(?<![a-z0-9])(?:your|dummy|fake|sample|todo|xxx)[_ -]|[_-]here\Z"
)
_REFERENCE = (
    r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++\Z|(?:\.{0,2}|~)/[\w.-]{1,24}(?:/[\w.-]{1,24})*+\Z|\w{2,9}://|arn:|env:"
)
_CODE = r"[&*!@]?[A-Za-z_][A-Za-z_]*+(?:(?:\??\.|::|->)[A-Za-z_]\w{0,30}+)*+(?:[(\[<]|(?<!\W)[!?]?\Z)"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NOT_PASSWORDS = frozenset(
    """
    any argon2 argon2id bcrypt blank bool boolean bytes default disabled empty enabled encrypted false hashed
    hidden n/a nil no none null number off on optional pass passwd password pbkdf2 prompt pw pwd required scrypt
    secret secretstr sha256 sha-256 str string text todo token true undefined unset value varchar yes
    """.split()  # noqa: SIM905
)


def is_placeholder(value: str) -> bool:
    return bool(re.search(_VARIABLE, value) or re.search(_FILLED_IN, value))


def is_random(value: str) -> bool:
    """Whether it looks generated, as opposed to words joined by hyphens or capitals."""
    if len(set(value)) < 6:
        return False
    start = value[:200]
    if re.search(r"[0-9][A-Za-z]{1,12}[0-9]|[A-Za-z0-9]{8}[0-9]{4}|[0-9][A-Za-z]{12}|[0-9]{16}", start):
        return True
    humps = len(re.findall(r"[a-z][A-Z]", start))
    return len(start) >= 16 and humps * 6 >= len(start)


def is_slug(value: str) -> bool:
    """Words joined by hyphens, as in a key or a file's name."""
    words = re.split(r"[-_]", value)
    return len(words) > 2 and all(re.fullmatch(r"[a-z]{1,16}|[a-z0-9]{1,8}", word) for word in words)


def is_password(value: str) -> bool:
    """For a value that is known to be a literal, however short."""
    return (
        any(map(str.isalnum, value))
        and value.lower() not in _NOT_PASSWORDS
        and not is_placeholder(value)
        and not re.match(_REFERENCE, value)
        # A sentence is a label or a message, unless it is the only thing that it could be.
        and not (" " in value and re.search(r"(?i)password|required|characters|\A |[ .:]\Z", value))
    )


def is_token(value: str) -> bool:
    if len(value) < 8 or " " in value or is_placeholder(value) or re.match(_REFERENCE, value):
        return False
    return is_random(value) or bool(re.search(r"[A-Za-z][0-9]{2}|[0-9]{2}[A-Za-z]", value))


def is_code(value: str) -> bool:
    """A name, an attribute or a call."""
    return bool(re.match(_CODE, value)) and not (value.isalpha() and is_random(value))


def kind_by_name(name: str, value: str) -> str | None:
    """The kind of secret that a literal is when it is assigned to this name."""
    name = name[-40:]
    found = re.search(_NAME, name)
    if not found or re.search(_HARMLESS_NAME, name):
        return None
    if found["password"]:
        return "password" if is_password(value) else None
    if name.lower().endswith("token") and re.fullmatch(_UUID, value):
        return None
    return "credential" if is_token(value) else None
