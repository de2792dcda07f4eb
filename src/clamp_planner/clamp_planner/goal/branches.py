"""Settles an instruction's condition by how things stand, and gives the clauses that are left."""

from typing import NamedTuple

from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.goal.conditions import Conditional, conditional_in
from clamp_planner.goal.formula import formulas_of
from clamp_planner.goal.grammar.parse import Parser
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.resolve import Resolver
from clamp_planner.goal.resolved import ResolvedClause
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.model import And, literals
from clamp_planner.pddl.semantics import Semantics


class Branch(NamedTuple):
    clauses: list[ParsedClause]
    topics: list[list[Referent]]
    """The groups of things that the condition spoke of, which a pronoun may stand for."""
    remark: str = ""
    """How the condition came out."""


def chosen_branch(instruction: str, setting: Setting) -> Branch:
    """Raises `RefusalError` if a condition cannot be told, or if nothing is left to do."""
    parser = Parser(setting.vocabulary)
    conditional = conditional_in(instruction, setting.vocabulary)
    if conditional is None:
        return Branch(parser.parse(instruction), [])
    resolved = _resolved(conditional, setting)
    formula = And(formulas_of(resolved))
    world = Semantics(setting.vocabulary.domain, setting.problem)
    holds = world.holds(formula, world.with_derived(setting.problem.init), {}) != conditional.negated
    remark = f"It is {'so' if holds else 'not so'} that {conditional.said}"
    text = conditional.if_so if holds else conditional.if_not
    if not text:
        raise RefusalError(f"{remark}, so there is nothing to do.")

    witnesses = {name for atom, _ in literals(formula) if setting.holds(atom) for name in atom.arguments}
    arguments = dict.fromkeys(argument for clause in resolved for argument in clause.arguments)
    topics = [[t for t in each.things if not each.choose or t.name in witnesses] for each in arguments]
    is_skipped = not (holds or conditional.has_otherwise)
    return Branch(parser.parse(text), [] if is_skipped else list(filter(None, topics)), f"{remark}.")


def _resolved(conditional: Conditional, setting: Setting) -> list[ResolvedClause]:
    unclear = f"I cannot tell whether {conditional.said}"
    try:
        resolved = Resolver(setting).resolve(Parser(setting.vocabulary).parse(conditional.statement))
    except UnseenError as unseen:
        # A search is for a thing that is needed, and this one may never be.
        doubt = RefusalError(f"{unclear}. {unseen}")
        doubt.question = unseen.question
        raise doubt from unseen
    for clause in resolved:
        # "The pens are not in the jar" may mean none of them, or not all.
        if conditional.negated and not clause.subject.choose and clause.subject.count > 1:
            raise RefusalError(f"{unclear}. Give one condition, about one thing.")
        places = [t for each in clause.arguments if each is not clause.subject for t in each.things]
        if shut := next(filter(setting.hides_contents, places), None):
            raise RefusalError(f"{unclear}, since {shut.name} is not open. Open it first.")
    return resolved
