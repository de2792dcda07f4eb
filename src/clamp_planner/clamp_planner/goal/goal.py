"""From resolved clauses to a goal, with the rules that order and prohibitions stand for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from clamp_planner.goal.contents import ContentsCheck
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.resolved import Exclusion, ResolvedClause
from clamp_planner.goal.rules import RuleWriter
from clamp_planner.goal.stages import in_stages, lasting_formulas
from clamp_planner.pddl.model import Formula, Problem, Rule


@dataclass(frozen=True)
class Goal:
    parts: tuple[Formula, ...]
    """All of these must hold at the end."""
    rules: tuple[Rule, ...] = ()
    """These must be kept on the way."""
    is_open: bool = False
    """Common sense is to choose, so a person must confirm the choice."""
    remark: str = ""
    """What a person needs in order to see why this is the goal."""


def goal_of(
    clauses: Sequence[ResolvedClause],
    exclusions: Sequence[Exclusion],
    vocabulary: Vocabulary,
    problem: Problem,
    fixtures: Collection[str] = (),
) -> Goal:
    """The goal that the clauses state together. `fixtures` names the objects that move without being held.

    Raises `RefusalError` if no formulas and rules can say the same.
    """
    prohibitions = [clause for clause in clauses if clause.parsed.forbidden]
    spared = {
        thing.name for clause in prohibitions if clause.parsed.contact for thing in clause.subject.things
    }
    wanted = [_sparing(clause, spared) for clause in clauses if not clause.parsed.forbidden]
    # An errand has a clause for each thing.
    wanted = [
        c for c in wanted if not (c.formula and c.subject.sweeping and c.subject.things[0].name in spared)
    ]
    contents = ContentsCheck(wanted, vocabulary, problem.init)
    for exclusion in exclusions:
        contents.require_left_out(exclusion)
    for prohibition in prohibitions:
        contents.require_kept(prohibition)
    staged = in_stages(wanted, vocabulary)
    parts = lasting_formulas(staged)
    is_open = any(clause.is_open for clause in wanted)

    has_order = len({each.stage for each in staged}) > 1 or not all(each.lasts for each in staged)
    if not (has_order or prohibitions or any(clause.parsed.keeps for clause in clauses)):
        return Goal(parts, is_open=is_open)
    writer = RuleWriter(vocabulary, problem, fixtures)
    rules = [*writer.for_keeping(staged), *writer.for_passing(staged), *writer.for_order(staged)]
    for clause in prohibitions:
        rules += writer.for_prohibition(clause)
    return Goal(parts, tuple(dict.fromkeys(rules)), is_open)


def _sparing(clause: ResolvedClause, spared: Collection[str]) -> ResolvedClause:
    """With "but leave the knife alone", everything does not include the knife."""
    subject = clause.subject
    things = tuple(thing for thing in subject.things if thing.name not in spared)
    if not subject.sweeping or not things or len(things) == len(subject.things):
        return clause
    fewer = replace(subject, things=things)
    arguments = tuple(fewer if argument is subject else argument for argument in clause.arguments)
    return replace(clause, subject=fewer, arguments=arguments)
