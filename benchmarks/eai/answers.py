"""A plan in the two official output formats."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.eai.problem import Problem
from benchmarks.eai.prompts import Task, read_action_prompt, read_subgoal_prompt
from clamp_core.plan import Step

_EFFECTS = {
    "walk": "NEXT_TO({agent}, {0})",
    "turnto": "FACING({agent}, {0})",
    "sit": "ONTOP({agent}, {0})",
    "lie": "ONTOP({agent}, {0})",
    "putback": "ONTOP({0}, {1})",
    "putin": "INSIDE({0}, {1})",
    "pour": "INSIDE({0}, {1})",
    "puton": "ONTOP({0}, {agent})",
    "open": "OPEN({0})",
    "close": "CLOSED({0})",
    "switchon": "ON({0})",
    "switchoff": "OFF({0})",
    "plugin": "PLUGGED_IN({0})",
    "plugout": "PLUGGED_OUT({0})",
}


def action_sequence(_task: Task, problem: Problem, steps: Sequence[Step]) -> str:
    """Keys repeat, so this is no JSON object. The evaluator drops a step whose list is written `[]`."""
    lists = (", ".join(f'"{part}"' for name in s.arguments for part in problem.things[name]) for s in steps)
    pairs = (f'"{step.action.upper()}": [{parts or " "}]' for step, parts in zip(steps, lists, strict=True))
    return f"{{{', '.join(pairs)}}}"


def subgoals(task: Task, problem: Problem, steps: Sequence[Step]) -> str:
    """Each step as its effect, or as itself if it has none. No subgoal can say that the agent stands up."""
    agent, wanted = ".".join(problem.agent), {verb for verbs in task.actions for verb in verbs}
    lines, actions, gaze = [], [], ""
    for step in steps:
        things = [".".join(problem.things[name]) for name in step.arguments]
        if step.action == "walk" and step.arguments[0] in problem.rooms:
            lines.append(f"INSIDE({agent}, {things[0]})")
        elif step.action == "grab" and "grab" not in wanted:
            hand = "LH" if "(right-full)" in (step.before or ()) else "RH"
            lines.append(f"HOLDS_{hand}({agent}, {things[0]})")
        elif step.action in _EFFECTS and (step.action not in wanted or step.action != "switchoff"):
            lines.append(_EFFECTS[step.action].format(*things, agent=agent))
        elif step.action != "standup":
            actions.append(step.action.upper())
            lines.append(f"{step.action.upper()}({', '.join(things)})")
        gaze = {"turnto": "".join(lines[-1:]), "walk": ""}.get(step.action, gaze)
    # The evaluator starts each subgoal by finding its object, which turns the agent away.
    if gaze and gaze != lines[-1] and any(goal.predicate == "facing" for goal in task.goals):
        lines.append(gaze)
    necessity = "yes" if actions else "no"
    return json.dumps({"necessity_to_use_action": necessity, "actions_to_include": actions, "output": lines})


class Format(NamedTuple):
    read: Callable[[str], Task]
    write: Callable[[Task, Problem, Sequence[Step]], str]
    banned: tuple[str, ...] = ()
    """Actions that it has no way to ask for."""


FORMATS = {
    "action_sequencing": Format(read_action_prompt, action_sequence),
    "subgoal_decomposition": Format(read_subgoal_prompt, subgoals, ("drop", "putoff", "pointat", "greet")),
}
