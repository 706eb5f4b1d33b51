"""Who is writing, and from where."""

import os
from pathlib import Path

from memcli.disk import git
from memcli.record.model import Json, Writer
from memcli.store.ci_job import current_job

# Variables that coding agents set in the shells that they start.
_AGENT_VARIABLES = {
    "CLAUDECODE": "claude-code",
    "CURSOR_AGENT": "cursor",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini-cli",
}


def current_writer(folder: Path) -> Writer:
    if not os.environ.get("MEM_AGENT", "").strip() and (job := current_job()):
        return Writer("service", job.service)
    return Writer("agent", name) if (name := agent_name()) else Writer("human", person(folder))


def agent_name() -> str | None:
    recognised = (name for variable, name in _AGENT_VARIABLES.items() if os.environ.get(variable))
    return os.environ.get("MEM_AGENT", "").strip() or next(recognised, None)


def person(folder: Path) -> str:
    name = git.ask(folder, "config", "user.name") or os.environ.get("USER") or os.environ.get("USERNAME")
    return (name or "unknown").encode(errors="replace").decode()


def current_branch(root: Path) -> str | None:
    """CI checks out a bare commit, and names the branch in its environment."""
    job = current_job()
    return git.branch(root) or (job.branch if job else None)


def provenance(root: Path) -> Json:
    """The `vcs.*` and `ci.*` attributes of a write made now."""
    job = current_job()
    if job is None and git.work_tree(root) is None:
        return {}
    found: Json = {"vcs.branch": current_branch(root), "vcs.commit": git.commit(root)}
    if job:
        found["vcs.commit"] = found["vcs.commit"] or job.commit
        found |= {"vcs.pr": job.pull_request, "ci.run_url": job.run_url}
    return {name: value for name, value in found.items() if value}
