"""Reads an instruction in two steps: parse it without the scene, then resolve its phrases against it.

Masking a goal to the known objects in one step would turn an absent banana into the nearest apple.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError, UnseenError
from clamp_core.plan import Step
from clamp_core.scene import Scene
from clamp_planner.goal.goal import Goal, goal_of
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Sense, Vocabulary
from clamp_planner.goal.grammar.words import name_words
from clamp_planner.goal.intent import Intent, read_intent
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.references import Referencer
from clamp_planner.goal.resolve import Resolver
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import Domain, Parameter, Problem, Rule


class MaybeHiddenError(RefusalError):
    """Something asked for is not seen, and may be inside a fixture.

    `places` names the fixtures that the instruction points to, if any. `rules` must be kept while looking.
    """

    def __init__(self, unseen: UnseenError, rules: Sequence[Rule]) -> None:
        super().__init__(str(unseen))
        self.places = unseen.places
        self.rules = rules


class _Setting(NamedTuple):
    """What the phrases of an instruction are resolved against."""

    problem: Problem
    things: Sequence[Referent]
    camera_pose: Floats


class GoalReader:
    def __init__(self, domain: Domain, wording: Mapping[Sense, Sequence[str]], judge: Judge | None) -> None:
        """`wording` gives further phrases for the domain's predicates.

        With no judge, only the words of the domain and of the objects' names are understood.
        """
        self._domain = domain
        self._vocabulary = Vocabulary(domain, wording)
        self._judge = judge

    def phrases(self, instruction: str) -> list[str]:
        """What perception should look for. Raises `RefusalError` if no scene could make it readable."""
        return list(read_intent(instruction, self._vocabulary).phrases)

    def read(
        self,
        instruction: str,
        problem: Problem,
        scene: Scene | None = None,
        table: str = "",
        history: Sequence[Step] = (),
    ) -> Goal:
        """The goal and the rules that the instruction states, over the problem's objects.

        The `scene` says what those objects look like and where they are. `table` names the object that is
        the table, if any. After a `history`, the words still mean what they did before its first step.

        Raises `RefusalError` rather than guess, and `MaybeHiddenError` if a search might settle the matter.
        """
        intent = read_intent(instruction, self._vocabulary)
        things = [self._referent(name, kind, scene, table) for name, kind in problem.objects.items()]
        if history:
            problem, things = _before_history(problem, things, history)
        setting = _Setting(problem, things, scene.camera_pose if scene else np.eye(4))
        try:
            return self._goal(intent.clauses, setting)
        except UnseenError as unseen:
            rules = self._rules_for_search(intent, setting, scene)
            if rules is None:
                raise
            raise MaybeHiddenError(unseen, rules) from unseen

    def _goal(self, clauses: Sequence[ParsedClause], setting: _Setting) -> Goal:
        problem, things, camera = setting
        referencer = Referencer(things, problem.init, camera, self._vocabulary, self._judge)
        resolver = Resolver(self._vocabulary, referencer, problem.init)
        resolved = resolver.resolve(clauses)
        fixtures = [thing.name for thing in things if thing.is_fixture]
        return goal_of(resolved, resolver.exclusions(clauses), self._vocabulary, problem, fixtures)

    def _rules_for_search(
        self, intent: Intent, setting: _Setting, scene: Scene | None
    ) -> tuple[Rule, ...] | None:
        """The rules to keep while looking for a thing that may be hidden. None if no search is allowed."""
        if not (scene and scene.states):
            return None
        # Opening something in order to look must not come ahead of its turn.
        first_stage = min(clause.stage for clause in intent.clauses)
        if any(clause.states and clause.stage > first_stage for clause in intent.clauses):
            return None
        # A prohibition that cannot be read is refused here, with its own reason.
        standing = [clause for clause in intent.clauses if clause.forbidden or clause.keeps]
        return self._goal(standing, setting).rules

    def _referent(self, name: str, type_name: str, scene: Scene | None, table: str) -> Referent:
        domain = self._domain
        kinds = (kind for kind in domain.types if domain.accepts(Parameter("?x", (kind,)), type_name))
        places = (self._vocabulary.signature(sense).place for sense in self._vocabulary.relations("in"))
        return Referent(
            name,
            type_name,
            type_words=frozenset(word for kind in kinds for word in name_words(kind)[-1:]),
            stores=any(domain.accepts(place, type_name) for place in places),
            entity=scene.entity(name) if scene else None,
            alias="table" if name == table else "",
        )


def _before_history(
    problem: Problem, things: list[Referent], history: Sequence[Step]
) -> tuple[Problem, list[Referent]]:
    """The problem as it was when the instruction was given, and the things marked by what came after."""
    first_facts = [atom_of(text) for text in history[0].before or ()]
    known_at_first = {name for atom in first_facts for name in atom.arguments}
    found_later = {thing.name for thing in things if thing.entity and thing.name not in known_at_first}
    handled = {name for step in history for name in step.arguments}
    facts = {atom for atom in first_facts if all(name in problem.objects for name in atom.arguments)}
    facts |= {atom for atom in problem.init if found_later.intersection(atom.arguments)}
    marked = [
        replace(thing, found_later=thing.name in found_later, handled=thing.name in handled)
        for thing in things
    ]
    return replace(problem, init=frozenset(facts)), marked
