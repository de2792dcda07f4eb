"""Answers about the last task, from its result."""

from clamp_core.plan import Step
from clamp_executor.result import TaskResult
from clamp_executor.talk.names import listed, spoken

NOTHING_YET = "I have been given no task yet."

# For each bundled skill: what was done, and what was tried.
_DEEDS = {
    "pick": ("picked up {}", "pick up {}"),
    "place_in": ("put {} in {}", "put {} in {}"),
    "place_on": ("put {} on {}", "put {} on {}"),
    "place_on_table": ("put {} on the table", "put {} on the table"),
    "open": ("opened {}", "open {}"),
    "close": ("closed {}", "close {}"),
}


def what_was_done(last: TaskResult | None) -> str:
    if last is None:
        return NOTHING_YET
    deeds = listed([_deed(step) for step in last.steps]) or "touched nothing"
    return f"{_request(last)}I {deeds}. {last.message}"


def why_it_failed(last: TaskResult | None) -> str:
    if last is None:
        return NOTHING_YET
    verdict = {"ok": "It did not fail.", "refused": "I did not take it on.", "failed": "It was not finished."}
    answer = f"{_request(last)}{verdict[last.status]} {last.message}"
    if last.setbacks:
        answer += f" On the way, {'; '.join(dict.fromkeys(last.setbacks))}."
    return answer


def thing_handled(last: TaskResult | None) -> str | None:
    """What "it" stands for: the one thing that the last task picked up, or else opened or closed."""
    calls = [step.skill for step in last.steps if step.skill and step.skill.arguments] if last else []
    picked = {call.arguments[0] for call in calls if call.name == "pick"}
    handled = picked or {call.arguments[0] for call in calls}
    return handled.pop() if len(handled) == 1 else None


def _request(last: TaskResult) -> str:
    return f"You said '{last.instruction}'. " if last.instruction else ""


def _deed(step: Step) -> str:
    done, tried = f"did {step}", f"do {step}"
    if step.skill and step.skill.name in _DEEDS:
        names = list(map(spoken, step.skill.arguments))
        wordings = _DEEDS[step.skill.name]
        # A user's own skill of that name may take other arguments.
        if wordings[0].count("{}") == len(names):
            done, tried = (wording.format(*names) for wording in wordings)
    return f"tried to {tried}" if step.failed else done
