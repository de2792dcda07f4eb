"""The planner's last stage: a plan is validated, and every outcome becomes a `PlanResult`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from clamp_core.errors import DeadlineError, RefusalError
from clamp_core.interrupt import checkpoint
from clamp_core.plan import PlanResult, SkillCall, Status, Step
from clamp_planner import look_inside
from clamp_planner.binding.unobserved import require_sources_for_plan, require_sources_for_proof
from clamp_planner.goal.hidden import MaybeHiddenError
from clamp_planner.goal.wording import in_words
from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.model import Formula, Or, arguments_in, conjuncts
from clamp_planner.pddl.problem import write_problem
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.pddl.timing import as_printed, starts_of
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.witness import NoWitness
from clamp_planner.situation import Situation
from clamp_planner.validate import Verdict, validate

_GAVE_UP = "The search gave up with neither a plan nor a proof that there is none. Split the task."


def validated(situation: Situation, steps: Sequence[Step]) -> PlanResult:
    """Replay the steps on the action model. If they are valid, fill them in for the executor.

    Steps that have times are judged at those times. Raises `RefusalError` if they rely on a fact that
    nothing observes.
    """
    verdict = _verdict(situation, steps)
    if not verdict.valid:
        return replace(_answer(situation, "invalid", verdict.message), failed_step=verdict.failed_step)
    if situation.bound_scene:
        require_sources_for_plan(situation.domain, situation.problem, steps, situation.bound_scene.sourced)
    if situation.is_open:
        situation = _as_chosen(situation, verdict.states[-1])
    kept = steps[: _length_to_stop(situation, verdict.states)]
    filled = _filled_in(situation, kept, verdict.transitions)
    if verdict.durations:
        times = zip(filled, starts_of(verdict.durations), verdict.durations, strict=False)
        filled = tuple(
            replace(step, start=float(at), duration=float(as_printed(took))) for step, at, took in times
        )
    return replace(_answer(situation, "ok", verdict.message), steps=filled)


def confirmed(situation: Situation, result: PlanResult) -> PlanResult:
    """The plan for an open request is held back until the person agrees, if nobody else will approve it."""
    if not (result.status == "ok" and result.is_open and situation.request.confirm_open):
        return result
    try:
        situation.asker.confirm(
            RefusalError("That leaves the choice to me."), f"Is this right? {result.understood}"
        )
    except RefusalError as refusal:
        return replace(result, status="refused", message=str(refusal), question=refusal.question, steps=())
    return result


def no_plan(situation: Situation, ground: GroundProblem, refutation: NoWitness) -> PlanResult:
    """Say why there is none. Raises `RefusalError` if the proof relies on a fact that nothing observes."""
    from clamp_planner.explain.no_plan import reason_for
    from clamp_planner.explain.overlap import doubt_about_overlap

    if refutation.proof is None:
        return _answer(situation, "timeout", _GAVE_UP)
    if situation.bound_scene:
        require_sources_for_proof(situation.domain, situation.problem, situation.bound_scene.sourced)
    doubt = doubt_about_overlap(ground, situation.request.history)
    reason = reason_for(ground, refutation)
    lead = "There is no plan"
    if doubt:
        lead += " of one action at a time"
    if ground.bans.unskilled:
        lead += " with the actions that have a skill"
    if ground.bans.named:
        lead += " without the banned actions"
    if doubt:
        return _answer(situation, "refused", f"{lead}: {reason.text}. {doubt}")
    result = _answer(situation, "no_plan", f"{lead}: {reason.text}.")
    return replace(result, unreachable=reason.goals, blocking_rules=reason.rules)


def out_of_time(situation: Situation, refutation: NoWitness, horizon: int | None) -> PlanResult:
    """For timed initial literals that no plan was fitted to. That proves nothing of plans with overlaps."""
    if refutation.proof is None and horizon is None:
        return _answer(situation, "timeout", _GAVE_UP)
    within = "" if horizon is None else f" within a horizon of {horizon}"
    message = (
        f"No plan of one action at a time was found{within} that fits the timed initial literals. "
        "Whether two actions at once, other durations, or a start before a window opens would help "
        "is not known, and none of them is supported. Allow more time between the literals."
    )
    return _answer(situation, "refused", message)


def horizon_too_short(situation: Situation, horizon: int, enough: int, proved: bool) -> PlanResult:
    advice = f"within a horizon of {horizon}. A horizon of {enough} would do."
    if proved:
        return _answer(situation, "no_plan", f"There is no plan {advice}")
    return _answer(situation, "timeout", f"No plan was found {advice}")


def refused(situation: Situation, refusal: RefusalError) -> PlanResult:
    """If something asked for may only be hidden, this also says where to look, and under which rules."""
    openings = {}
    if isinstance(refusal, MaybeHiddenError):
        openings = look_inside.openings(situation, refusal.places)
        if openings:
            situation = situation.with_rules(refusal.rules)
    result = _answer(situation, "refused", str(refusal))
    result = replace(result, question=refusal.question, understood=refusal.understood or result.understood)
    result = replace(result, is_open=result.is_open or refusal.is_open)
    return replace(result, hiding_places=tuple(openings), look_inside=tuple(map(str, openings.values())))


def cut_short(situation: Situation | None, error: RefusalError | DeadlineError) -> PlanResult:
    """For a request that a stage refused, or that ran out of time. It may not even have been read."""
    status: Status = "timeout" if isinstance(error, DeadlineError) else "refused"
    if situation is None:
        return PlanResult(status, str(error))
    if isinstance(error, DeadlineError):
        return _answer(situation, status, str(error))
    result = refused(situation, error)
    if not result.untyped:
        return result
    untyped = f"Seen, but given no type by the binding: {', '.join(result.untyped)}."
    return replace(result, message=f"{result.message} {untyped}")


def _answer(situation: Situation, status: Status, message: str) -> PlanResult:
    """Make a result with the fields that every answer has: the goal and the rules as they were understood."""
    problem = situation.problem
    scene = situation.bound_scene
    rules = [rule for rule in (*situation.domain.rules, *problem.rules) if not rule.from_now]
    own_rules = [rule for rule in problem.rules if not rule.from_now]
    goal_in_words = in_words(situation.asked, own_rules, situation.vocabulary)
    return PlanResult(
        status,
        message,
        goal=tuple(map(str, situation.asked)),
        goal_entities=tuple(_objects_in([part]) for part in situation.asked),
        rules=tuple(map(str, rules)),
        rule_entities=_objects_in(formula for rule in rules for formula in rule.formulas),
        assumed=tuple(str(part) for part in situation.asked if scene and not scene.is_observable(part)),
        untyped=scene.untyped if scene else (),
        understood=f"{situation.remark} {goal_in_words}".strip(),
        is_open=situation.is_open,
        problem="" if problem.goal is None else write_problem(problem, situation.domain),
    )


def _verdict(situation: Situation, steps: Sequence[Step]) -> Verdict:
    task = situation.domain, situation.problem
    history = situation.request.history
    has_times = any(step.start is not None for step in steps)
    if has_times or (situation.problem.timed_literals and not steps):
        from clamp_planner.pddl.plan_text import schedule_of
        from clamp_planner.timeline import validate_schedule

        return validate_schedule(*task, schedule_of(steps), history)[0]
    return validate(*task, steps, history)


def _as_chosen(situation: Situation, last: Facts) -> Situation:
    """Narrows each choice to what the plan chose, so that a replan keeps to what was confirmed."""
    semantics = Semantics(situation.domain, situation.problem)
    asked = []
    for part in situation.asked:
        ways = part.parts if isinstance(part, Or) else (part,)
        asked += conjuncts(next((way for way in ways if semantics.holds(way, last, {})), part))
    return replace(situation, asked=tuple(asked))


def _objects_in(formulas: Iterable[Formula]) -> tuple[str, ...]:
    terms = (term for formula in formulas for term in arguments_in(formula))
    return tuple(dict.fromkeys(term for term in terms if not term.startswith("?")))


def _length_to_stop(situation: Situation, states: Sequence[Facts]) -> int | None:
    """How many steps to keep; None for all."""
    if situation.stop_when is None:
        return None
    semantics = Semantics(situation.domain, situation.problem)
    return next(n for n, state in enumerate(states) if semantics.holds(situation.stop_when, state, {}))


def _filled_in(
    situation: Situation, steps: Sequence[Step], transitions: Sequence[tuple[Facts, Facts]]
) -> tuple[Step, ...]:
    """`transitions` are the states before and after each step."""
    scene = situation.bound_scene
    # Most facts recur from state to state.
    text_of = cache(str)
    filled = []
    for step, (before, after) in zip(steps, transitions, strict=False):
        checkpoint()
        step = replace(step, skill=_skill_call(situation, step), before=tuple(sorted(map(text_of, before))))
        if scene:
            changes = scene.changes(before, after)
            step = replace(
                step, expected=scene.expected(after), tracked=scene.tracked(after), changes=changes
            )
        filled.append(step)
    return tuple(filled)


def _skill_call(situation: Situation, step: Step) -> SkillCall | None:
    call = situation.binding.skill_call(step.action) if situation.binding else None
    if call is None:
        return None
    variables = (parameter.name for parameter in situation.domain.actions[step.action].parameters)
    values = dict(zip(variables, step.arguments, strict=True))
    return SkillCall(call.name, tuple(values.get(term, term) for term in call.arguments))
