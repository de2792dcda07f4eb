"""Success, errors and failures by cause, from the episodes' records."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median

from scipy.stats import binomtest

from benchmarks.runs import Record

Suites = Mapping[str, Sequence[Record]]

CAUSES = ("language", "naming", "geometry", "grasp", "motion", "placing")

_USUAL_STEPS = {"spatial": 220, "object": 280, "goal": 300, "10": 520, "90": 400}
_NOT_NAMED = ("Nothing matches", "I see no", "Nothing that is plainly")
_NO_GRASP = ("fingers", "gripper takes")
_NO_WAY = ("reach", "no way", "blocked the arm", "would hit", "steps are used up")


def succeeded(record: Record) -> bool:
    return record["success_step"] is not None


def succeeded_unasked(record: Record) -> bool:
    return succeeded(record) and not record["questions"]


def succeeded_in_usual_steps(record: Record) -> bool:
    family = record["suite"].split("_")[1]
    return succeeded(record) and record["success_step"] <= _USUAL_STEPS.get(family, 0)


def is_false_ok(record: Record) -> bool:
    return record["status"] == "ok" and not succeeded(record)


def moved_wrong_thing(record: Record) -> bool:
    """Whether carried or pushed, and even if it was moved out of the way on purpose."""
    return bool(record["wrongly_moved"])


def cause_of(record: Record) -> str:
    """The first stage that went wrong, as far as the messages and the referee's notes tell."""
    message = record["message"]
    if record["wrongly_lifted"] or any(words in message for words in _NOT_NAMED):
        return "naming"
    if record["planner_status"] == "refused":
        # The arm moves before the goal is read only to search for what is not named.
        return "naming" if message.startswith("Cannot go on") else "language"
    if record["has_lifted"]:
        return "placing"
    if any(words in message for words in _NO_GRASP):
        return "grasp"
    return "motion" if any(words in message for words in _NO_WAY) else "geometry"


def percentages(suites: Suites, test: Callable[[Record], bool]) -> dict[str, float]:
    return {name: 100 * sum(map(test, records)) / len(records) for name, records in suites.items()}


def success_rows(suites: Suites) -> Iterator[list[str]]:
    yield [
        "Suite",
        "Episodes",
        "Success (95% interval)",
        "If a question is a failure",
        "Within the usual steps",
        "Median seconds",
    ]
    for name, records in _with_total(suites).items():
        wins = sum(map(succeeded, records))
        low, high = binomtest(wins, len(records)).proportion_ci(method="wilson")
        yield [
            name,
            str(len(records)),
            f"{wins / len(records):.0%} ({100 * low:.0f} to {100 * high:.0f})",
            f"{sum(map(succeeded_unasked, records)) / len(records):.0%}",
            f"{sum(map(succeeded_in_usual_steps, records)) / len(records):.0%}",
            f"{median(record['seconds'] for record in records):.0f}",
        ]


def error_rows(suites: Suites) -> Iterator[list[str]]:
    """Counts of episodes. Where a question is a failure, the episode would have ended there."""
    yield ["Suite", "False `ok`", "With no question", "Wrong thing moved", "With no question"]
    for name, records in _with_total(suites).items():
        unasked = [record for record in records if not record["questions"]]
        counts = [
            sum(map(test, some)) for test in (is_false_ok, moved_wrong_thing) for some in (records, unasked)
        ]
        yield [name, *map(str, counts)]


def cause_rows(suites: Suites) -> Iterator[list[str]]:
    yield ["Suite", *(cause.capitalize() for cause in CAUSES)]
    for name, records in _with_total(suites).items():
        counts = Counter(cause_of(record) for record in records if not succeeded(record))
        yield [name, *(str(counts[cause]) for cause in CAUSES)]


def _with_total(suites: Suites) -> Suites:
    everything = [record for records in suites.values() for record in records]
    return {**suites, "All": everything} if len(suites) > 1 else suites
