"""What the model is told before it writes a plan."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from clamp_core.arrays import Pixels
from clamp_planner.decode.sentences import Sentences
from clamp_planner.models.protocol import Prompt
from clamp_planner.pddl.model import Domain, Problem

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding


class Briefing(NamedTuple):
    """All the words that decoding needs."""

    prompt: Prompt
    sentences: Sentences
    instruction: str
    is_open: bool = False
    """Whether the instruction leaves it to common sense where things go."""


def briefing_for(
    domain: Domain, binding: Binding | None, problem: Problem, instruction: str, image: Pixels | None
) -> Briefing:
    """In the prompt, what a replan leaves unchanged comes first, to stay cached."""
    sentences = Sentences(domain, problem.objects, binding)
    forms = (template.filled("X" * len(template.gaps)) for template in sentences.templates.values())
    system = ["You are a robot. Say what you do, one sentence on each line:", *dict.fromkeys(forms)]

    lead = f"Objects: {' '.join(problem.objects)}\n"
    rules = [*domain.rules, *problem.rules]
    if rules:
        lead += f"Rules: {' '.join(map(str, rules))}\n"

    request = [f"Now: {' '.join(map(str, sorted(problem.init)))}"]
    if instruction:
        request.append(f"Task: {instruction}")
    request += [f"Goal: {problem.goal}", "Write the plan."]
    prompt = Prompt("\n".join(request), "\n".join(system), image=image, lead=lead)
    return Briefing(prompt, sentences, instruction)
