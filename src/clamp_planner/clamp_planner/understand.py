"""The planner's first stage: from a request to the problem that is to be solved."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source, Step
from clamp_planner import look_inside
from clamp_planner.binding.restore import facts_to_restore
from clamp_planner.binding.tracked import tracked_values
from clamp_planner.goal.questions import Asker
from clamp_planner.goal.reader import GoalReader
from clamp_planner.hindrances import with_hindrances
from clamp_planner.pddl.continuous import Curves
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.model import TRUE, And, Atom, Formula, Rule, conjuncts, literals
from clamp_planner.pddl.on_request import narrowed
from clamp_planner.pddl.problem import read_goal, read_problem
from clamp_planner.pddl.rules import read_rules
from clamp_planner.pddl.syntax import Node, read_nodes
from clamp_planner.pddl.timed_literals import require_no_timed_literals
from clamp_planner.situation import Situation

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding


def read_request(reader: GoalReader, binding: Binding | None, request: PlanRequest) -> Situation:
    """Read all of a request but its instruction. Raises `InputError` if any of it is malformed."""
    domain = reader.vocabulary.domain
    bound_scene = None
    if request.scene is not None:
        if binding is None:
            raise InputError(f"The domain '{domain.name}' needs a binding file to plan from a scene.")
        from clamp_planner.binding.from_scene import BoundScene

        tracked = tracked_values(request.earlier, request.history)
        bound_scene = BoundScene(domain, binding, request.scene, request.problem, tracked)
        problem = bound_scene.problem
    elif request.problem is not None:
        problem = read_problem(request.problem, domain)
    else:
        raise InputError("There is nothing to plan in. Give a problem or a scene.")
    if request.scene is not None or request.history:
        require_no_timed_literals(problem, "with a scene or a history")

    situation = Situation(
        request, domain, binding, bound_scene, reader.vocabulary, Asker(request.replies), problem
    )
    if request.goal:
        situation = situation.with_goal(_read_formulas(Source(request.goal, "goal"), situation))
    elif problem.goal is not None:
        situation = situation.with_goal(problem.goal)
    return situation.with_rules(read_rules(request.rules, domain, problem.objects) if request.rules else ())


def understand(situation: Situation, reader: GoalReader) -> Situation:
    """Settle what the plan must achieve. Raises `RefusalError` where that would be a guess."""
    request = situation.request
    if request.look_inside:
        situation = _stopping_at_goal(look_inside.aim_to_open(situation, request.look_inside))
    elif request.tidy_up:
        situation = look_inside.aim_to_tidy(situation)
    else:
        situation = read_instruction(situation, reader)
        if request.postponed:
            situation = _postponing(situation)
        if request.stop_at_goal:
            situation = _stopping_at_goal(situation)
    return as_far_as_named(with_hindrances(_closing_up(situation)))


def as_far_as_named(situation: Situation, steps: Sequence[Step] = ()) -> Situation:
    """Of the facts and actions that count only on request, keep those that the task or the steps name."""
    problem = situation.problem
    formulas = [problem.goal or TRUE, *(formula for rule in problem.rules for formula in rule.formulas)]
    named = [atom for formula in formulas for atom, _ in literals(formula)]
    named += [literal.subject for literal in problem.timed_literals]
    done = [Atom(step.action, step.arguments) for step in (*situation.request.history, *steps)]
    domain = narrowed(situation.domain, [*named, *done])
    if domain is situation.domain:
        return situation
    facts = {fact for fact in problem.init if fact.predicate in domain.predicates}
    if situation.bound_scene:
        facts |= situation.bound_scene.facts_asked_about(named)
    return replace(situation, domain=domain, problem=replace(problem, init=frozenset(facts)))


def read_instruction(situation: Situation, reader: GoalReader) -> Situation:
    """Take the goal, and more rules, from the instruction, unless there is a goal already."""
    request = situation.request
    if situation.problem.goal is not None:
        return situation
    if not request.instruction.strip():
        name = request.problem.name if request.problem else "the request"
        raise InputError(f"There is no goal in {name}. Give an instruction, a goal formula, or a :goal.")
    table = situation.binding.table if request.scene and situation.binding else ""
    sees = situation.bound_scene.sees if situation.bound_scene else None
    goal = reader.interpreter.read(request, situation.problem, situation.asker, table, sees)
    for rule in goal.rules:
        Curves(situation.domain).require_watchable(rule)
    return replace(
        situation.with_goal(And(goal.parts)).with_rules(goal.rules), is_open=goal.is_open, remark=goal.remark
    )


def _postponing(situation: Situation) -> Situation:
    last = _read_formulas(Source(" ".join(situation.request.postponed), "postponed"), situation)
    first = And(tuple(part for part in situation.asked if part not in conjuncts(last)))
    if situation.request.stop_at_goal:
        return situation.with_goal(first)
    return situation.with_rules([Rule("sometime-before", (last, first))])


def _stopping_at_goal(situation: Situation) -> Situation:
    """The plan passes through the goal and goes on to an end that the rules allow. It is cut later."""
    goal = And(situation.asked)
    passing = situation.with_rules([Rule("sometime", (goal,), from_now=True)])
    return replace(passing, problem=replace(passing.problem, goal=TRUE), stop_when=goal)


def _closing_up(situation: Situation) -> Situation:
    """What is opened only on the way is closed again. A task given in PDDL alone is solved as written."""
    request = situation.request
    problem = situation.problem
    if situation.binding is None or not (request.scene or request.instruction):
        return situation
    restored = facts_to_restore(situation.domain, problem, request.history, situation.binding)
    if not restored:
        return situation
    goal = And((*conjuncts(problem.goal or TRUE), *restored))
    return replace(situation, problem=replace(problem, goal=goal))


def _read_formulas(source: Source, situation: Situation) -> Formula:
    objects = situation.problem.objects
    lost = set(situation.request.lost)
    if not lost:
        return read_goal(source, situation.domain, objects)
    scope = Scope(situation.domain, objects)
    return And(tuple(scope.formula(_without_lost_choices(node, lost)) for node in read_nodes(source)))


def _without_lost_choices(part: Node, lost: Set[str]) -> Node:
    """Drop the alternatives of an `or` that name a lost thing, while one is left. That only asks for more."""
    if part.head != "or":
        return part
    keyword, *alternatives = part.items
    left = [alternative for alternative in alternatives if not _mentions(alternative, lost)]
    return replace(part, items=(keyword, *left)) if left else part


def _mentions(node: Node, names: Set[str]) -> bool:
    return node.word in names or any(_mentions(item, names) for item in node.items[1:])
