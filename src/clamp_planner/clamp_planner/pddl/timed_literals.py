"""Timed initial literals as actions that the world takes by itself."""

from dataclasses import replace

from clamp_core.errors import InputError
from clamp_planner.limits import MAX_LITERAL_TIMES, LimitError
from clamp_planner.pddl.model import TRUE, Action, Domain, Effect, Number, Problem, Update, text_of
from clamp_planner.pddl.problem import with_values


def literal_actions(problem: Problem) -> dict[Number, Action]:
    """An action for each time at which literals are due, earliest first. As a step, it reads `(at 5)`."""
    times = sorted({literal.time for literal in problem.timed_literals})
    if len(times) > MAX_LITERAL_TIMES:
        raise LimitError(
            f"The timed initial literals are past the limit of {MAX_LITERAL_TIMES} times. Use fewer."
        )
    actions = {}
    for time in times:
        due = [literal.effect for literal in problem.timed_literals if literal.time == time]
        effects = tuple(dict.fromkeys(each for each in due if isinstance(each, Effect)))
        updates = tuple(each for each in due if isinstance(each, Update))
        # The space keeps the name apart from those of the domain.
        actions[time] = Action(f"at {text_of(time)}", (), TRUE, effects, updates)
    return actions


def at_any_time(domain: Domain, problem: Problem) -> tuple[Domain, Problem]:
    """The task in which the literals are actions like any other. What is impossible there is impossible."""
    if not problem.timed_literals:
        return domain, problem
    if any(rule.steps is not None for rule in (*domain.rules, *problem.rules)):
        raise InputError(
            "'within' and 'always-within' count steps, so they cannot go with timed initial literals. "
            "State the deadline as a literal, such as (at 20 (not (in-time)))."
        )
    added = {action.name: action for action in literal_actions(problem).values()}
    wider = replace(domain, actions={**domain.actions, **added})
    return wider, with_values(replace(problem, timed_literals=()), wider, {})


def require_no_timed_literals(problem: Problem, where: str) -> None:
    """`where` names a use that keeps no clock, such as "with a scene"."""
    if problem.timed_literals:
        raise InputError(
            f"Timed initial literals, such as {problem.timed_literals[0]}, are not supported {where}. "
            "Remove them, and change each fact when its time comes."
        )
