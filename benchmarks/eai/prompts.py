"""Reads what an official prompt says of its task. Nothing else about a task reaches the planner."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from clamp_core.errors import InputError

AGENT = "character"

_RELATIONS = {"on": "ontop", "near": "next_to", "close": "next_to"}


class Thing(NamedTuple):
    kind: str
    number: str


class Fact(NamedTuple):
    """In the subgoal prompts' words, in lower case."""

    predicate: str
    arguments: tuple[Thing, ...]


@dataclass(frozen=True)
class Task:
    """Where a prompt gives only a thing's class, the thing has no number."""

    properties: dict[Thing, list[str]]
    facts: list[Fact]
    goals: list[Fact]
    actions: list[list[str]]
    """One verb of each list must be used, in this order."""
    title: str = ""


def read_action_prompt(prompt: str) -> Task:
    objects, state, nodes, edges, actions = _between(
        prompt,
        "The relevant objects in the scene are:",
        "The current environment state is",
        "Node goals are:",
        "Edge goals are:",
        "Action goals are:",
        "Please output",
    )
    facts = [
        Fact(_relation(relation), (Thing(kind, number), Thing(other, its_number)))
        for kind, number, relation, other, its_number in re.findall(
            r"<(\w+)> \((\d+)\) is (\w+) to <(\w+)> \((\d+)\)", state
        )
    ]
    # States come without ids, so of several things of a class only what they all share is known.
    states: dict[str, set[str]] = {}
    for kind, listed in re.findall(r"(\w+), states: \[(.*?)\]", state):
        states[kind] = states.get(kind, set(_words(listed))) & set(_words(listed))
    facts += [Fact(name, (Thing(kind, ""),)) for kind, names in states.items() for name in sorted(names)]
    goals = [Fact(name.lower(), (Thing(kind, ""),)) for kind, name in re.findall(r"(\w+) is (\w+)", nodes)]
    goals += [
        Fact(_relation(relation), (Thing(kind, ""), Thing(other, "")))
        for kind, relation, other in re.findall(r"(\w+) is (\w+) to (\w+)", edges)
    ]
    # Each line comes twice: with "or", and then with bars.
    lines = re.findall(r"^\w[\w |]*$", actions, re.MULTILINE)[1::2]
    properties = _properties(re.findall(r"(\w+), id: (\d+), properties: \[(.*?)\]", objects))
    return Task(properties, facts, goals, [_verbs(line) for line in lines])


def read_subgoal_prompt(prompt: str) -> Task:
    title, objects, state, goals, actions = _between(
        prompt,
        "Task category is",
        "## Relevant Objects in the Scene",
        "## Initial States",
        "## Goal States",
        "[Actions Must Include]",
        "## Necessity to Use Actions",
    )
    lines = [line for line in actions.strip().splitlines()[1:] if line != "None"]
    properties = _properties(re.findall(r"\| (\w+)\.(\d+) \|.*\| \[(.*?)\]", objects))
    return Task(properties, _facts(state), _facts(goals), [_verbs(line) for line in lines], title.strip())


def _between(prompt: str, *headings: str) -> tuple[str, ...]:
    found = re.search("(.*?)".join(map(re.escape, headings)), prompt, re.DOTALL)
    if not found:
        raise InputError(f"A prompt lacks the sections from '{headings[0]}' on. Use eai-eval's own prompts.")
    return found.groups()


def _properties(rows: list[tuple[str, str, str]]) -> dict[Thing, list[str]]:
    return {Thing(kind, number): _words(listed) for kind, number, listed in sorted(rows)}


def _facts(text: str) -> list[Fact]:
    return [
        Fact(name.lower(), tuple(Thing(*pair) for pair in re.findall(r"(\w+)\.(\d+)", arguments)))
        for name, arguments in re.findall(r"(\w+)\((.*?)\)", text)
    ]


def _relation(name: str) -> str:
    return _RELATIONS.get(name.lower(), name.lower())


def _words(text: str) -> list[str]:
    return sorted(re.findall(r"\w+", text.lower()))


def _verbs(line: str) -> list[str]:
    return [verb.replace(" ", "").lower() for verb in re.split(r" or |\|", line)]
