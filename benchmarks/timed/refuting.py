"""Outside planners as the judges of our "no"."""

import tempfile
from pathlib import Path

from unified_planning.engines.compilers.timed_to_sequential import TimedToSequential
from unified_planning.model import DurativeAction, Effect, EffectKind, Problem, StartTiming

from benchmarks import programs
from benchmarks.timed.judge import changes_continuously, is_marked_unsolvable, task_of, written


def confirmed_by(domain: Path, problem: Path, seconds: float) -> str | None:
    """Who else says that there is no plan, if anyone does."""
    if programs.lpg(domain, problem, seconds).status == "no_plan":
        return "LPG"
    if is_marked_unsolvable(problem.stem):
        return "unified-planning's label"
    with tempfile.TemporaryDirectory() as folder:
        try:
            task = task_of(domain, problem)
            # The compilation would drop these without a word.
            if task.timed_effects or changes_continuously(task):
                return None
            files = written(_one_at_a_time(task), Path(folder, "task"))
        except Exception:  # Its reader and its compiler raise errors of many kinds.
            return None
        return "ENHSP" if programs.enhsp(*files, seconds).status == "no_plan" else None


def _one_at_a_time(task: Problem) -> Problem:
    """ENHSP reads no durative actions, so it gets unified-planning's compilation to single steps."""
    expressions = task.environment.expression_manager
    for action in task.actions:
        if not isinstance(action, DurativeAction):
            continue
        # The compilation drops the duration, though a step whose duration has no value cannot be done.
        action.add_condition(StartTiming(), expressions.GE(action.duration.lower, 0))
        # It also takes a decrease at the start for an increase.
        effects = action.effects.get(StartTiming(), [])
        for place, effect in enumerate(effects):
            if effect.is_decrease():
                negated = expressions.Minus(0, effect.value)
                effects[place] = Effect(effect.fluent, negated, effect.condition, EffectKind.INCREASE)
    compiler = TimedToSequential()
    compiler.skip_checks = True
    return compiler.compile(task).problem
