"""Who is writing, and from which branch or CI job."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from memcli.disk import git
from memcli.record.model import Json, Writer

# Variables that coding agents set in the shells that they start.
_AGENT_VARIABLES = {
    "CLAUDECODE": "claude-code",
    "CURSOR_AGENT": "cursor",
    "CODEX_SANDBOX": "codex",
    "CODEX_THREAD_ID": "codex",
    "COPILOT_CLI": "copilot-cli",
    "OPENCODE": "opencode",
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


class Job(NamedTuple):
    service: str
    run_url: str | None
    pull_request: int | None
    branch: str | None
    commit: str | None


def current_job() -> Job | None:
    if _variable("GITHUB_ACTIONS") == "true":
        return _github_job()
    if _variable("GITLAB_CI") == "true":
        return Job(
            "gitlab-ci",
            _variable("CI_PIPELINE_URL", "CI_JOB_URL"),
            _number(_variable("CI_MERGE_REQUEST_IID", "CI_EXTERNAL_PULL_REQUEST_IID")),
            _variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"),
            _variable("CI_COMMIT_SHA"),
        )
    return None


def _github_job() -> Job:
    server = _variable("GITHUB_SERVER_URL") or "https://github.com"
    repository, run, reference = map(_variable, ("GITHUB_REPOSITORY", "GITHUB_RUN_ID", "GITHUB_REF"))
    pull = re.match(r"refs/(?:pull/|heads/gh-readonly-queue/.+/pr-)(\d+)", reference or "")
    pushed = re.fullmatch(r"refs/heads/(.+)", reference or "")
    return Job(
        "github-actions",
        f"{server}/{repository}/actions/runs/{run}" if repository and run else None,
        _number(pull[1]) if pull else _pull_request_of_event(),
        _variable("GITHUB_HEAD_REF") or (pushed[1] if pushed else None),
        _variable("GITHUB_SHA"),
    )


def _pull_request_of_event() -> int | None:
    """A comment, `pull_request_target` and `workflow_run` run on a branch, so only the event has the number."""
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        if "pull_request" in event.get("issue", {}):
            return _number(event["issue"]["number"])
        return _number((event.get("pull_request") or event["workflow_run"]["pull_requests"][0])["number"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _variable(*names: str) -> str | None:
    """The first of these that is set. Both services leave some set but empty."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)


def _number(value: object) -> int | None:
    return int(str(value)) if re.fullmatch(r"[0-9]{1,15}", str(value)) else None
