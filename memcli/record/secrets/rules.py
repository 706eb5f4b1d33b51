"""What counts as a secret.

A pattern runs only on text that holds one of its rule's hints, which are in lower case. The secret is the
last group that matched, or else the whole match. To keep the time linear, a repeat is bounded, or cannot
fail once it is long, or cannot start again inside itself.

In a sample, `«a36»` stands for 36 random letters and digits, `«A16»` for upper case, `«h32»` for hex, `«d9»`
for digits and `«»` for nothing. The tests fill them in, so that no file here holds anything like a secret.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from memcli.record.secrets import values

Found = re.Match[str]


def secret_of(found: Found) -> str:
    return found[found.lastindex or 0]


def _is_filled(found: Found) -> bool:
    return len(set(secret_of(found)[-20:])) > 3 and not values.is_placeholder(secret_of(found))


def _is_token(found: Found) -> bool:
    return _is_filled(found) and not values.is_slug(secret_of(found))


def _is_option_value(found: Found) -> bool:
    value, before = secret_of(found), found.string[found.start(found.lastindex or 0) - 1]
    if not values.is_password(value) or re.fullmatch(_NO_OPTION_VALUE, value):
        return False
    if not before.isspace() or not re.fullmatch(r"[A-Za-z][a-z-]*", value):
        return True
    # A plain word is a password only where the command goes on or ends, and not a sentence.
    return bool(re.match(_REST_OF_A_COMMAND, found.string[found.end() : found.end() + 80]))


def _is_random(found: Found) -> bool:
    return _is_filled(found) and values.is_random(secret_of(found))


def _has_key_material(found: Found) -> bool:
    return any(not run.islower() for run in re.findall(r"[A-Za-z0-9+/]{20,}", found[0]))


def _is_url_password(found: Found) -> bool:
    # The same word twice is a local default, and a port before a path is no password.
    return found[1] != found[2] and values.is_password(found[2]) and not re.match(r"\d{1,5}[/?#]", found[2])


def _is_header_value(found: Found) -> bool:
    value = secret_of(found)
    is_basic = found[1] is not None and found[1].lower() == "basic" and re.search(r"[a-z].{0,9}[A-Z]", value)
    return values.is_token(value) or bool(is_basic and not values.is_placeholder(value))


def _is_assigned(found: Found) -> bool:
    value, text = secret_of(found), found.string
    if not values.kind_by_name(text[max(found.start() - 20, 0) : found.end("name")], value):
        return False
    if found["bare"] is None:
        return found["sign"].strip() not in ("is", "was") or not values.is_code(value)
    if not values.is_code(value):
        return found["sign"].strip() not in ("is", "was") or not value.replace("-", "").isalpha()
    # A plain word is a password only where it cannot be prose or a variable.
    if not value.isalpha():
        return False
    after = text[found.end() : found.end() + 1]
    if found["sign"] == "=":
        return after not in (",", ")")
    is_field = found["sign"].strip() == ":" and not found["name"].istitle()
    return is_field and value.islower() and after in ("", "\n", "\r")


class Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]
    pattern: str
    matches: tuple[str, ...]
    misses: tuple[str, ...]
    accepts: Callable[[Found], bool] = _is_filled


# Not inside a word, though an escaped line end or a percent code may come just before.
_START = r"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_KEY_EDGE = r"-----{} [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----"
_VALUE = (
    r"""(?:"((?:[^"\\\n]|\\.)++)"|'([^'\n]++)'|\\"([^"\\\n]++)\\"|`([^`\s]++)`"""
    r"""|(?P<bare>(?:[^\s"'`\\,;&)}|.]|[,;&)}|.]++(?=[^\s"'`\\])(?![\w ]{1,30}=))++))"""
)

# Between two words of a command, also where a traceback prints them as a list.
_GAP = r"""(?:["'],[ ]?["']|(?:[ \t\xa0]|\\\n){1,40}+)"""
_ARGUMENT = (
    r"""(?:(?<!["'])\\?(?:"([^"\\\n]{1,200}+)\\?"|'([^'\n]{1,200}+)')"""
    r"""|(?!-)((?:[^\s"'`\\,;&|).:]|[,;&|).:]++(?=[^\s"'`\\]))++))"""
)
# Ports, placeholders in capitals, the rest of `-print` and its like, and words about the option.
_NO_OPTION_VALUE = (
    r"[\d.]+:[\d:]+(?:/\w+)?|[A-Z]+|rint[0f]?|rune|ath|erm|ort|thread|assword"
    r"|and|or|not|with|without|instead|over|vs|for|to|is|as|in|on|flag|option|argument|prompts?|fails|works"
)
_REST_OF_A_COMMAND = (
    r"`|[ ]*(?:\r?\n|\Z)|[ \xa0]+(?:[-\\|&<>]|(?:ssh|scp|sftp|rsync|ping|[A-Z]{3,})\b|[\w-]+[.:@]\w)"
)


def _token(kind: str, hints: str, pattern: str, matches: str, misses: str) -> Rule:
    """A provider's token, known by its prefix. Hints and samples are separated by spaces."""
    samples = tuple(matches.split()), tuple(misses.split())
    return Rule(kind, tuple(hints.split()), f"{_START}(?:{pattern})", *samples, _is_token)


def _option(hints: str, program: str, option: str, matches: list[str], misses: list[str]) -> Rule:
    """A password that one program takes as an option. `option` ends where the value starts."""
    operand = rf"""(?:{_GAP}[^\s`-][^\s`]{{0,200}}+)?(?={_GAP}-)"""
    others = r"(?:[^\n`|;&]|(?<=\\)\n){0,300}?"
    pattern = rf"""(?<![\w.-])(?:{program}){operand}{others}(?<=[\s"']){option}{_ARGUMENT}"""
    return Rule("password", tuple(hints.split()), pattern, tuple(matches), tuple(misses), _is_option_value)


def _assignment(names: str) -> str:
    operator = r":[ ]?\w{1,12}[ ]=(?=[ ])|:=|=>|:(?!:)|=(?!=)"  # the first has a type
    sign = r"[ \t]{0,20}+(?:" + operator + r")(?:\*\*(?=[ ]))?[ \t]{0,20}+|[ ](?:is|was):?[ ]"
    return rf"""(?i)(?P<name>{names})(?:\\?["'`]\]?|\*\*){{0,2}}(?P<sign>{sign}){_VALUE}"""


# Where two rules find the same text, the earlier one names it.
RULES = (
    Rule(
        "private-key",
        ("private key",),
        _KEY_EDGE.format("BEGIN")
        + rf"(?:(?:[^-]|-(?!----))*+{_KEY_EDGE.format('END')}"
        + r"""|(?:(?:[\s>#"',]|\\[nr]|(?:Proc-Type|DEK-Info): [\w,-]{1,60}){0,40}+[A-Za-z0-9+/=]{16,}+)++)""",
        (
            "-----BEGIN «»PRIVATE KEY-----\n«a64»\n«a30»==\n-----END PRIVATE KEY-----",
            "-----BEGIN RSA «»PRIVATE KEY-----\\n«a64»\\n«a64»",
            "-----BEGIN PGP «»PRIVATE KEY BLOCK-----\n\n«a64»\n-----END PGP PRIVATE KEY BLOCK-----",
        ),
        (
            "-----BEGIN PUBLIC KEY-----\n«a64»\n-----END PUBLIC KEY-----",
            "-----BEGIN «»PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        ),
        _has_key_material,
    ),
    _token(
        "github-token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
        "ghp_«a36» ghs_«a36» github_pat_«a22»_«a59»",
        "ghp_«»xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx ghp_short",
    ),
    _token(
        "gitlab-token",
        "glpat- glrt- gldt- glptt- glcbt-",
        r"gl(?:pat|rt|dt|ptt|cbt)-[\w-]{20,}(?:\.\w{2}\.\w{9})?",
        "glpat-«a20»",
        "glpat-«»your-token-goes-right-here glpat-tokens-expire-after-30-days",
    ),
    _token("anthropic-key", "sk-ant-", r"sk-ant-[\w-]{20,}", "sk-ant-api03-«a93»AA", "sk-ant-api03-..."),
    _token(
        "openai-key",
        "sk-",
        r"sk-(?:(?:proj|svcacct|admin|or-v1)-(?=[\w-]{0,40}[A-Z0-9])[\w-]{20,}|[A-Za-z0-9]{20}[\w-]*)",
        "sk-«a48» sk-proj-«a40»_«a40»",
        "task-runner-configuration-for-the-build sk-learn-pipeline-configuration",
    ),
    _token(
        "aws-key",
        "akia asia",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
        "AKIA«A16» ASIA«A16»",
        "AKIA«A9»EXAMPLE ASIAPACIFIC",
    ),
    _token(
        "google-key",
        "aiza ya29. gocspx-",
        r"AIza[\w-]{35,}|ya29\.[\w.-]{29,}\w|GOCSPX-[\w-]{24,}",
        "AIza«a35» ya29.«a80» GOCSPX-«a28»",
        "AIza«a8»",
    ),
    _token(
        "slack-token",
        "xox xapp-",
        r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}",
        "xoxb-«d12»-«d12»-«a24»",
        "xoxb-«»your-bot-token",
    ),
    _token(
        "webhook-url",
        "hooks.slack.com /api/webhooks/",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{24,})"
        r"|discord(?:app)?\.com/api/webhooks/\d{5,25}/([\w-]{30,})",
        "https://hooks.slack.com/services/T«A8»/B«A8»/«a24» https://discord.com/api/webhooks/«d18»/«a68»",
        "https://hooks.slack.com/services/...",
    ),
    _token(
        "stripe-key",
        "k_live_ k_test_ whsec_",
        r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}",
        "sk_live_«a24» rk_test_«a99» whsec_«a32»",
        "pk_live_«a24» sk_test_123",
    ),
    _token("npm-token", "npm_", r"npm_[A-Za-z0-9]{36,}", "npm_«a36»", "npm_config_registry"),
    _token("pypi-token", "pypi-ag", r"pypi-Ag[\w-]{40,}", "pypi-AgE«a90»", "pypi-publish"),
    _token("rubygems-key", "rubygems_", r"rubygems_[0-9a-f]{48,}", "rubygems_«h48»", "rubygems_version"),
    _token("docker-token", "dckr_", r"dckr_[po]at_[\w-]{24,}", "dckr_pat_«a27»", "dckr_pat_"),
    _token("huggingface-token", "hf_", r"hf_[A-Za-z0-9]{30,}", "hf_«a34»", "hf_hub_download"),
    _token("groq-key", "gsk_", r"gsk_[A-Za-z0-9]{40,}", "gsk_«a52»", "gsk_render_node"),
    _token("xai-key", "xai-", r"xai-[A-Za-z0-9]{40,}", "xai-«a80»", "xai-sdk"),
    _token("sendgrid-key", "sg.", r"SG\.[\w-]{20,24}\.[\w-]{39,}", "SG.«a22».«a43»", "MSG.«a22».«a43»"),
    _token(
        "shopify-token", "shpat_ shpss_ shpca_", r"shp(?:at|ss|ca)_[0-9a-f]{32,}", "shpat_«h32»", "shpat_"
    ),
    _token("digitalocean-token", "_v1_", r"do[por]_v1_[0-9a-f]{64,}", "dop_v1_«h64»", "api_v1_«h64»"),
    _token("vault-token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}", "hvs.«a90»", "hvs.token"),
    _token("linear-key", "lin_api_", r"lin_api_[A-Za-z0-9]{40,}", "lin_api_«a40»", "lin_api_key"),
    _token("atlassian-token", "atatt3", r"ATATT3[\w=-]{40,}", "ATATT3«a180»", "ATATT3"),
    _token("databricks-token", "dapi", r"dapi[0-9a-f]{32,}", "dapi«h32»", "rapidapi«h32»"),
    _token("supabase-key", "sbp_ sb_secret_", r"sb(?:p|_secret)_[\w-]{30,}", "sbp_«h40»", "sb_secret_..."),
    _token(
        "telegram-token",
        ":aa",
        r"(?:bot)?(\d{8,10}:AA[\w-]{33,})",
        "«d10»:AA«a33» /bot«d9»:AA«a33»/",
        "12:AA:3F",
    ),
    _token("age-key", "age-secret-", r"AGE-SECRET-KEY-1[A-Z0-9]{58,}", "AGE-SECRET-KEY-1«A58»", "age1«a58»"),
    Rule(
        "jwt",
        ("eyj",),
        r"(?a)(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]{8,}+){1,3}",
        ("eyJ«a33».eyJ«a60».«a43»",),
        ("eyJ«a33»...", "eyJ«a33»"),
    ),
    Rule(
        "authorization",
        ("authorization",),
        r"""(?ai)authorization(?<!\[masked:authorization)\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?["'`]?"""
        r"(?:(bearer|basic|token|bot|apikey|api-key|negotiate|ntlm)[ ]{1,9})?([\w.~+/=-]{7,}[\w=])",
        ("Authorization: Bearer «a30»", '"Authorization": "Basic «»dXNlcjpwYXNz"', "authorization: «h32»"),
        ("Authorization: Bearer $TOKEN", "Authorization: Bearer YOUR_API_KEY", "Authorization: role-based"),
        _is_header_value,
    ),
    Rule(
        "authorization",
        ("bearer ",),
        r"(?ai)\bbearer ([\w.~+/=-]{15,}[\w=])",
        ("send Bearer «a40» with it",),
        ("Bearer authentication-scheme", "Bearer <token>"),
        _is_random,
    ),
    Rule(
        "password",
        ("://",),
        r"""://([^\s:/@"'`]{0,200}+):((?:[^\s@"'`\\:]|:(?!//)|@(?=[^\s/@"'`]{0,100}+@))++)@(?=[\w\[$<{])""",
        ("postgres://app:«a12»@db/shop", "redis://:«a3»@cache", "https://me:«a4»@«a4»/«a2»@host"),
        (
            "postgres://app:${DB_PASSWORD}@db",
            "postgres://user:«»password@host",
            "postgres://postgres:«»postgres@localhost",
            "http://localhost:3000/@vite/client",
        ),
        _is_url_password,
    ),
    Rule(
        "password",
        ("pass", "pwd"),
        _assignment(values.PASSWORD_NAMES),
        (
            '"password«»": "x"',
            "DB_PASSWORD«»=swordfish",
            "password«»: hunter2",
            "password«»: str = 'two words'",
            "**Password«»:** `«a9»`",
            "Server=db;Pwd«»=«a9»;Port=1",
            "The password «»is hunter2.",
            '{\\"password«»\\": \\"«a9»\\"}',
        ),
        (
            "password=$DB_PASSWORD",
            "password: string",
            "password = os.environ['DB_PASSWORD']",
            "connect(password=password)",
            "Password: ask the team",
            "password_length = 12",
            "The password is required.",
            "PWD=/srv/app",
        ),
        _is_assigned,
    ),
    Rule(
        "password",
        ("--pass", "curl "),
        r"""(?:--password[ ]|curl [^\n]{0,200}?(?<=[ ])(?:-u|--user) ["']?[^\s:"']{1,80}+:)"""
        r"""["']?([^\s"'`-][^\s"'`]*+)""",
        ("mysql --password «»hunter2", "curl -s -u admin:«a9» host"),
        ("the --password flag", "curl -u me:$TOKEN host"),
        lambda found: values.is_password(found[1]) and not values.is_code(found[1]),
    ),
    _option(
        "mysql mariadb 7z",
        r"(?:mysql|mariadb)[a-z-]{0,12}|7z[az]?[ ][a-z]",
        "-p",
        ["mysql -uroot -p«a12» shop", "mysqldump shop \\\n  -p'«a4» «a4»'", "['mysql', '-p«a12»']"],
        ["mysql -uroot -p shop", 'mysql -p"$PW"', "docker run --name mysql -p3306:3306", "find mysql -print"],
    ),
    _option(
        "-cli",
        "(?:redis|valkey|keydb)-cli",
        f"(?:-a|--pass){_GAP}",
        ["redis-cli -h cache -a «a12» ping", "redis-cli -a «»swordfish ping"],
        ["redis-cli -a $REDIS_AUTH", "redis-cli -a warns about safety"],
    ),
    _option(
        "login mongo",
        rf"(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|az|oc|cf){_GAP}login"
        r"|mongo(?:sh|dump|restore|export|import)?",
        f"-p(?:{_GAP}|=)?+",
        ["docker login -u ci -p «a12» host", "az login -p '«a12»'", "mongosh db/shop -u app -p «a12»"],
        ["docker login -p is unsafe", "docker run --name mongo -p 27017:27017", "mongo needs mkdir -p a/b"],
    ),
    Rule(
        "password",
        ("sshpass",),
        rf"sshpass(?:{_GAP}-v)?{_GAP}-p{_GAP}?+{_ARGUMENT}",
        ("sshpass -p «a12» ssh host", "sshpass -p«a12» scp a b:", "sshpass -p «»swordfish ssh host"),
        ("sshpass -e ssh -p 2222 host", "sshpass -p shows in the process list"),
        _is_option_value,
    ),
    _option(
        "sqlcmd bcp mosquitto_ zip",
        "sqlcmd|bcp|mosquitto_[ps]ub|(?:un)?zip",
        f"-P{_GAP}?+",
        ["sqlcmd -S db -U sa -P «a12»", "unzip -P «a12» a.zip"],
        ["unzip -p a.zip b.txt"],
    ),
    _option("ldap", "ldap[a-z]{3,8}", f"-w{_GAP}", ["ldapsearch -x -w «a12»"], ["ldapsearch -W -b dc=a"]),
    Rule(
        "password",
        ("pass",),
        rf"(?:-(?:(?:src|dest)?(?:store|key)pass|-(?:[a-z]{{1,12}}-)?pass(?:word|phrase)){_GAP}"
        rf"|-pass(?:in|out|word)?{_GAP}pass:){_ARGUMENT}",
        ("keytool -storepass «a12»", "openssl rsa -passin pass:«a12»", "tool --db-password «a12»"),
        ("the --db-password option", "openssl rsa -passin env:PW", "use --no-password for that"),
        lambda found: _is_option_value(found) and not found[0].startswith(("--no-", "--ask-")),
    ),
    Rule(
        "credential",
        ("token", "secret", "key"),
        rf"--(?P<name>(?:[a-z]{{1,12}}-){{0,2}}(?:token|secret|key|apikey)){_GAP}{_ARGUMENT}",
        ("vercel --token «a24»", "tool --api-key '«h32»'"),
        ("vercel --token $TOKEN", "tool --page-token «a24»", "docker build --secret id=npm20,src=a"),
        lambda found: (
            bool(values.kind_by_name(found["name"], secret_of(found)))
            and values.is_random(secret_of(found))
            and not re.match(r"[a-z]+=[^=]", secret_of(found))
        ),
    ),
    Rule(
        "credential",
        ("token", "secret", "key", "credential"),
        _assignment(values.TOKEN_NAMES),
        ('"api_key": "«a24»"', "aws_secret_access_key = «a20»/«a19»", "?access_token=«h32»&page=2"),
        (
            "api_key: your-api-key-here",
            "max_tokens = 4096",
            "token = request.headers.authorization",
            "next_page_token: «a30»",
            "token: «h8»-«h4»-«h4»-«h4»-«h12»",
            "cache key: «h40»",
        ),
        _is_assigned,
    ),
    Rule(
        "credential",
        ("sig=", "signature="),
        r"(?a)[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{24,})",
        ("https://host/blob?sv=1&sig=«a43»%3D",),
        ("https://host/blob?sig=<signature>",),
    ),
)
