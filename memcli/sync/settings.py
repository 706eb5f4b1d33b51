"""Which files are synced: those that are read in place, plus and minus those named in the config."""

from dataclasses import dataclass, field, replace

from memcli.disk.config import Config
from memcli.errors import BadInput
from memcli.formats.registry import FORMATS, claimant, require_known

DEFAULT_BUDGET = 8000


@dataclass(frozen=True)
class Settings:
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    shares: dict[str, list[str]] = field(default_factory=dict)  # target -> the formats whose rules it gets
    budget: int = DEFAULT_BUDGET
    branch: str = ""  # if one is named, sync changes agent files there only

    @classmethod
    def of(cls, config: Config) -> "Settings":
        shares: dict[str, list[str]] = config.get("sync.include", {})
        for path, names in shares.items():
            if not isinstance(names, list) or not all(
                isinstance(name, str) and name in FORMATS for name in names
            ):
                raise BadInput(f"{config.path}: sync.include for {path} must be a list of formats")
        none: list[str] = []
        return cls(
            config.get("sync.add", none),
            config.get("sync.remove", none),
            shares,
            config.get("sync.budget", DEFAULT_BUDGET),
            config.get("sync.branch", ""),
        )

    def as_changes(self) -> dict[str, object]:
        return {
            "sync.add": self.added or None,
            "sync.remove": self.removed or None,
            "sync.include": self.shares or None,
        }

    def adding(self, path: str, shares: list[str], *, is_read: bool) -> "Settings":
        if not is_read and claimant(path) is None:
            raise BadInput(
                f"no agent reads a file at {path}", "Name one such as AGENTS.md, or import it with --from."
            )
        for name in shares:
            if require_known(name) not in FORMATS:
                raise BadInput(f"{name} is not an agent's format")
        others = {target: names for target, names in self.shares.items() if target != path}
        return replace(
            self,
            added=self.added if is_read else sorted({*self.added, path}),
            removed=[other for other in self.removed if other != path],
            shares=others | ({path: sorted(set(shares))} if shares else {}),
        )

    def removing(self, path: str) -> "Settings":
        return replace(
            self,
            added=[other for other in self.added if other != path],
            removed=sorted({*self.removed, path}),
            shares={target: names for target, names in self.shares.items() if target != path},
        )
