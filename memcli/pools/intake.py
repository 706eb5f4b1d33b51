"""What is taken in from a pool's remote: all but the changes that went beyond their author's role."""

from typing import NamedTuple

from memcli.errors import notice
from memcli.pools.checkout import Checkout
from memcli.pools.ledger import Ledger
from memcli.report import Reporter
from memcli.store import pool_roles


class Intake(NamedTuple):
    commit: str  # the remote's latest, or one on top of it that puts files back
    ledger: Ledger
    undone: list[str]


def take_in(checkout: Checkout, remote: str) -> Intake:
    ledger = Ledger(checkout.path, remote)
    undone = sorted(ledger.breaches)
    if not undone:
        return Intake(remote, ledger, [])
    entries = {path: f"100644 blob {ledger.files[path]}" if path in ledger.files else None for path in undone}
    message = "\n".join(["Undo changes beyond a role", "", *(f"{p}: {ledger.breaches[p]}" for p in undone)])
    return Intake(
        checkout.commit_on(remote, entries, message, is_anonymous=not pool_roles.identity(checkout.path)),
        ledger,
        undone,
    )


def report(intake: Intake, name: str, reporter: Reporter) -> None:
    for path in intake.undone:
        message = f"{intake.ledger.breaches[path]}. It was left out, and stays in the pool's history"
        reporter.warn(notice(f"{name}/{path}", message))
