"""From past conversations to the mistakes that came back in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from memcli.failures import symptoms
from memcli.failures.attempts import Attempts, Ending, Failure
from memcli.failures.causes import Cause
from memcli.failures.outcome import outcome_of
from memcli.failures.requests import MOST_SYMPTOMS, deserving, is_alike
from memcli.record.secrets.scan import masked_after

_MOST_ENDINGS, _MOST_NOISE = 100, 500  # of one conversation
_MOSTLY = 0.7  # of a line's failures: if another line stands in as many, the two tell of one mistake


class Episode(NamedTuple):
    """A failure that would deserve a lesson if it came back."""

    causes: list[Cause]
    command: str
    cure: str  # as `Ending.cure`


class Summary:
    """One conversation's failures, with their secrets masked."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        # By signature: the cause, whether it was its failure's likeliest, and the millisecond of its first sight.
        self.seen: dict[str, tuple[Cause, bool, int]] = {}
        self.noise: set[str] = set()
        self.episodes: list[Episode] = []
        self._attempts, self._mask = Attempts(), mask

    def ran(self, command: str, exit_code: int | None, output: str, time: int) -> None:
        outcome = outcome_of(command, exit_code, output, self.noise.intersection)
        self._ended(self._attempts.ran(command, output, outcome, self._mask))
        if not outcome.has_failed:
            self.noise.update(cause.signature for cause in outcome.causes[: _MOST_NOISE - len(self.noise)])
        elif causes := symptoms.safe_to_keep(
            outcome.causes, lambda line: self._mask(masked_after(command, line))
        ):
            for cause in causes:
                self.seen.setdefault(cause.signature, (cause, cause is causes[0], time))
            as_if_back = dict.fromkeys((cause.signature for cause in causes), 2)
            self._attempts.failed(Failure(self._mask(command), causes, as_if_back))

    def edited(self, file: str) -> None:
        self._attempts.edited(file)

    def end_the_turn(self) -> None:
        self._ended(self._attempts.end_the_turn())

    def _ended(self, endings: list[Ending]) -> None:
        for ending in endings:
            if (causes := deserving(ending)) and len(self.episodes) < _MOST_ENDINGS:
                self.episodes.append(Episode(causes, ending.failure.command[:300], ending.cure))

    def to_json(self) -> Any:
        return {
            "times": {signature: time for signature, (_, _, time) in self.seen.items()},
            "episodes": self.episodes,
        }


class Mistake(NamedTuple):
    causes: list[Cause]  # one error, for each of the names that it came with
    conversations: int
    command: str  # that failed
    cure: str


def repeated(summaries: Iterable[Any], noise: Callable[[list[str]], set[str]]) -> list[Mistake]:
    """Each once, the costliest first. A summary is what `Summary.to_json` gave."""
    times: dict[str, set[object]] = defaultdict(set)
    episodes: dict[str, list[Episode]] = defaultdict(list)
    for at, summary in enumerate(summaries):
        # A conversation that was forked repeats its start, times and all.
        for signature, time in summary["times"].items():
            times[signature].add(time or str(at))
        for causes, *rest in summary["episodes"]:
            episode = Episode([Cause(*cause) for cause in causes], *rest)
            for cause in episode.causes:
                episodes[cause.signature].append(episode)
    candidates = [signature for signature in episodes if len(times[signature]) > 1]
    known = noise(candidates)
    found: list[Mistake] = []
    told: set[int] = set()
    for signature in sorted(
        set(candidates) - known, key=lambda one: _rank(one, episodes[one], len(times[one]))
    ):
        own = episodes[signature]
        if sum(id(one) in told for one in own) < _MOSTLY * len(own):
            found.append(_mistake(signature, own, len(times[signature]), known))
            told.update(map(id, own))
    return found


def _rank(signature: str, episodes: list[Episode], conversations: int) -> tuple[int, int, str]:
    """Of lines that come together, the likelier cause stands for them."""
    place = min([cause.signature for cause in one.causes].index(signature) for one in episodes)
    return -conversations, place, signature


def _mistake(signature: str, episodes: list[Episode], conversations: int, noise: set[str]) -> Mistake:
    together = Counter(
        cause.signature for one in episodes for cause in one.causes if cause.signature not in noise
    )
    by_signature = {cause.signature: cause for one in episodes for cause in one.causes}
    cures = Counter(one.cure for one in episodes if one.cure)
    shown = min(episodes, key=lambda one: (-cures[one.cure], len(one.cure + one.command)))
    lead = next(cause for cause in shown.causes if cause.signature == signature)
    alike = [by_signature[one] for one, _ in together.most_common() if is_alike(lead, by_signature[one])]
    return Mistake([lead, *alike][:MOST_SYMPTOMS], conversations, shown.command, shown.cure)
