"""What the model is told before it writes a plan."""

from clamp_core.arrays import Pixels
from clamp_planner.models.protocol import Prompt
from clamp_planner.pddl.model import Domain, Problem


def plan_prompt(domain: Domain, problem: Problem, instruction: str, image: Pixels | None) -> Prompt:
    signatures = (f"({' '.join([a.name, *(p.name for p in a.parameters)])})" for a in domain.actions.values())
    rules = [*domain.rules, *problem.rules]
    lead = [
        f"Objects: {' '.join(problem.objects)}",
        *([f"Rules: {' '.join(map(str, rules))}"] if rules else []),
    ]
    lines = [
        f"Now: {' '.join(map(str, sorted(problem.init)))}",
        *([f"Task: {instruction}"] if instruction else []),
        f"Goal: {problem.goal}",
        "Write the plan.",
    ]
    system = "\n".join(
        ["You write plans for a robot, one action on each line. The actions are:", *signatures]
    )
    return Prompt("\n".join(lines), system, image=image, lead="".join(f"{line}\n" for line in lead))
