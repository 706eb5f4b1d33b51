"""The marked lines of shell that run the check."""

import re

PROGRAM_SETTING, CLONE_SETTING = "mem.program", "mem.clone"
BEGIN = "# mem: begin (`mem hook uninstall` removes this block; without mem it does nothing)\n"
END = "# mem: end\n"
_BLOCK = re.compile(r"^ *# mem: begin\b(?:(?!# mem: begin).)*?^ *# mem: end\r?\n", re.MULTILINE | re.DOTALL)
# It may be tracked and shared, so it names no path. Other packages install a `mem`, hence `memcli`.
_COMMANDS = """\
for mem_program in "$(git config --get {setting} || :)" memcli; do
  case "$("$mem_program" --version 2>/dev/null </dev/null || :)" in "mem "[0-9]*)
    "$mem_program" check --staged{options} || case $? in
      1) exit 1 ;;
      *) echo "mem could not check this commit, and lets it through." >&2 ;;
    esac
    break ;;
  esac
done
"""


def commands(*, strict: bool) -> str:
    return _COMMANDS.format(setting=PROGRAM_SETTING, options=" --strict" if strict else "")


def for_script(clone: str, *, strict: bool) -> str:
    """In a script that several repos use, each has a block that runs only in the `clone` of that name."""
    body = commands(strict=strict)
    if clone:
        body = f'if [ "$(git config --get {CLONE_SETTING})" = {clone} ]; then\n{body}fi\n'
    return BEGIN + body + END


def find(text: str, clone: str = "") -> str:
    """The block that runs in this clone, or nothing."""
    blocks: list[str] = _BLOCK.findall(text)
    return next((one for one in blocks if CLONE_SETTING not in one or f'" = {clone} ]' in one), "")


def is_strict(block: str) -> bool:
    return "--staged --strict" in block
