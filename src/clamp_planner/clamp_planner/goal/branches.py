"""Settles an instruction's conditions by how things stand, and gives the clauses that are left."""

from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.goal.conditions import Conditional, split_conditions
from clamp_planner.goal.formula import formulas_of
from clamp_planner.goal.grammar.parse import Parser
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.resolve import Resolver
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.model import And, literals
from clamp_planner.pddl.semantics import Semantics

Topics = list[list[Referent]]
"""The groups of things that a pronoun may stand for."""


def chosen_clauses(instruction: str, setting: Setting) -> tuple[list[ParsedClause], Topics]:
    """Raises `RefusalError` if a condition cannot be told, or if nothing is left to do."""
    chosen = []
    topics: Topics = []
    unmet = ""
    for part in split_conditions(instruction):
        if not isinstance(part, Conditional):
            chosen.append(part)
            continue
        holds, topics = _truth_of(part, setting)
        # It is told from the scene as it is now, which earlier commands may change.
        earlier = " ".join(chosen).split()
        if any(thing.head in earlier for group in topics for thing in group) and "then" in earlier[-1:]:
            raise RefusalError(f"I cannot tell beforehand whether {part.said}. Ask for one step at a time.")
        unmet = unmet if holds else part.said
        chosen.append(part.then if holds else part.otherwise)
    if not any(chosen):
        raise RefusalError(f"It is not so that {unmet}, so there is nothing to do.")
    text = chosen[0] if len(chosen) == 1 else ". ".join(part.strip(" .;") for part in chosen if part)
    return Parser(setting.vocabulary).parse(text), topics


def _truth_of(conditional: Conditional, setting: Setting) -> tuple[bool, Topics]:
    clauses = Parser(setting.vocabulary).parse(conditional.statement)
    try:
        resolved = Resolver(setting).resolve(clauses)
    except UnseenError as unseen:
        # A search is for a thing that is needed, and this one may never be.
        doubt = RefusalError(f"I cannot tell whether {conditional.said}. {unseen}")
        doubt.question = unseen.question
        raise doubt from unseen
    shut = [
        thing.name
        for clause in resolved
        for argument in clause.arguments
        for thing in argument.things
        if thing.is_fixture
        and argument is not clause.subject
        and not setting.is_in_state(thing, setting.vocabulary.states("open"))
    ]
    if shut:
        raise RefusalError(
            f"I cannot tell whether {conditional.said}, since {shut[0]} is not open. Open it first."
        )
    formula = And(formulas_of(resolved))
    world = Semantics(setting.vocabulary.domain, setting.problem)
    holds = world.holds(formula, world.with_derived(setting.problem.init), {})

    witnesses = {name for atom, _ in literals(formula) if setting.holds(atom) for name in atom.arguments}
    topics = [
        [thing for thing in argument.things if not argument.choose or thing.name in witnesses]
        for clause in resolved
        for argument in clause.arguments
    ]
    return holds != conditional.negated, [
        group for index, group in enumerate(topics) if group and group not in topics[:index]
    ]
