"""What the model is told before it writes a plan."""

from clamp_core.arrays import Pixels
from clamp_planner.models.protocol import Prompt
from clamp_planner.pddl.model import Domain, Problem


def plan_prompt(domain: Domain, problem: Problem, instruction: str, image: Pixels | None) -> Prompt:
    """Returns the prompt for one problem. What a replan leaves unchanged comes first, to stay cached."""
    system = ["You write plans for a robot, one action on each line. The actions are:"]
    for action in domain.actions.values():
        words = [action.name, *(parameter.name for parameter in action.parameters)]
        system.append(f"({' '.join(words)})")

    lead = f"Objects: {' '.join(problem.objects)}\n"
    rules = [*domain.rules, *problem.rules]
    if rules:
        lead += f"Rules: {' '.join(map(str, rules))}\n"

    request = [f"Now: {' '.join(map(str, sorted(problem.init)))}"]
    if instruction:
        request.append(f"Task: {instruction}")
    request += [f"Goal: {problem.goal}", "Write the plan."]
    return Prompt("\n".join(request), "\n".join(system), image=image, lead=lead)
