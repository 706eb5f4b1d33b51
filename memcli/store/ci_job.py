"""The CI job that this process runs in, as its environment describes it."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple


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
