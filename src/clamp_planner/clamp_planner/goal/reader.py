"""Reads an instruction in two steps: parse it without the scene, then resolve its phrases against it.

Masking a goal to the known objects in one step would turn an absent banana into the nearest apple.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from clamp_core.errors import RefusalError, UnseenError
from clamp_core.plan import Step
from clamp_core.scene import Scene
from clamp_planner.goal.goal import Goal, goal_of
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import chunk
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parse import ParsedClause, Parser
from clamp_planner.goal.grammar.vocabulary import Sense, Vocabulary
from clamp_planner.goal.grammar.words import name_words, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.references import Referencer
from clamp_planner.goal.resolve import Resolver
from clamp_planner.goal.spatial import SELECTORS
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import Domain, Parameter, Problem, Rule


class MaybeHiddenError(RefusalError):
    """Something asked for is not seen, and may be looked for under `rules`."""

    def __init__(self, unseen: UnseenError, rules: Sequence[Rule]) -> None:
        super().__init__(str(unseen))
        self.places = unseen.places
        self.rules = rules


class GoalReader:
    def __init__(self, domain: Domain, wording: Mapping[Sense, Sequence[str]], judge: Judge | None) -> None:
        """With no judge, only the words of the domain and of the objects' names are understood."""
        self._domain = domain
        self._vocabulary = Vocabulary(domain, wording)
        self._judge = judge

    def phrases(self, instruction: str) -> list[str]:
        """What perception should look for. Raises `RefusalError` if no scene could make it readable."""
        Parser(self._vocabulary).parse(instruction)
        chunks = chunk(instruction, self._vocabulary)
        return list(
            dict.fromkeys(phrase for c in chunks if c.mention for phrase in _visual_phrases(c.mention))
        )

    def read(
        self,
        instruction: str,
        problem: Problem,
        scene: Scene | None = None,
        table: str = "",
        history: Sequence[Step] = (),
    ) -> Goal:
        """Raises `RefusalError` rather than guess. `table` names the object that is the table, if any.

        After a `history`, the words still mean what they did before its first step.
        """
        wishes = Parser(self._vocabulary).parse(instruction)
        things = [self._thing(name, kind, scene, table) for name, kind in problem.objects.items()]
        if history:
            problem, things = _as_at_first(problem, things, history)
        fixtures = [thing.name for thing in things if thing.is_fixture]
        camera = scene.camera_pose if scene else np.eye(4)

        def goal_for(some: Sequence[ParsedClause]) -> Goal:
            referencer = Referencer(things, problem.init, camera, self._vocabulary, self._judge)
            return goal_of(
                Resolver(self._vocabulary, referencer).resolve(some), self._vocabulary, problem, fixtures
            )

        try:
            return goal_for(wishes)
        except UnseenError as unseen:
            # Looking for the thing must not break the rest of the instruction, or come ahead of its turn.
            first = min(wish.stage for wish in wishes)
            if scene and scene.states and not any(w.states and w.stage > first for w in wishes):
                # A prohibition that cannot be read is refused here, with its own reason.
                rules = goal_for([wish for wish in wishes if wish.forbidden or wish.keeps]).rules
                raise MaybeHiddenError(unseen, rules) from unseen
            raise

    def _thing(self, name: str, type_name: str, scene: Scene | None, table: str) -> Referent:
        domain = self._domain
        kinds = (kind for kind in domain.types if domain.accepts(Parameter("?x", (kind,)), type_name))
        places = (
            domain.predicates[s.predicate][0 if s.reversed else 1] for s in self._vocabulary.relations("in")
        )
        return Referent(
            name,
            type_name,
            type_words=frozenset(word for kind in kinds for word in name_words(kind)[-1:]),
            stores=any(domain.accepts(place, type_name) for place in places),
            entity=scene.entity(name) if scene else None,
            alias="table" if name == table else "",
        )


def _as_at_first(
    problem: Problem, things: list[Referent], history: Sequence[Step]
) -> tuple[Problem, list[Referent]]:
    first = [atom_of(text) for text in history[0].before or ()]
    known = {name for atom in first for name in atom.arguments}
    handled = {name for step in history for name in step.arguments}
    later = {thing.name for thing in things if thing.entity and thing.name not in known}
    facts = {atom for atom in first if problem.objects.keys() >= set(atom.arguments)}
    facts |= {atom for atom in problem.init if later.intersection(atom.arguments)}
    marked = [replace(t, found_later=t.name in later, handled=t.name in handled) for t in things]
    return replace(problem, init=frozenset(facts)), marked


def _visual_phrases(mention: Mention) -> Iterator[str]:
    words = [word for word in mention.words[:-1] if word not in SELECTORS] + [
        singular(w) for w in mention.words[-1:]
    ]
    if (
        words
        and words[-1] not in english.GENERIC_NOUNS | english.COLORS - english.ALSO_A_NOUN
        and not words[-1].isdigit()
    ):
        yield " ".join(words)
