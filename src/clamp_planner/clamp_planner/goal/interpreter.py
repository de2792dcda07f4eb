"""Reads an instruction: parse it, or the model's restatement of it, and then resolve it against the scene.

No step that chooses words sees the scene, which would turn an absent banana into the nearest apple.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from clamp_core.errors import RefusalError, UnseenError
from clamp_core.plan import PlanRequest, Step
from clamp_core.scene import Scene
from clamp_planner.goal.branches import chosen_branch
from clamp_planner.goal.goal import Goal, goal_of
from clamp_planner.goal.grammar.clause import TwoReadingsError
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import name_words, singular
from clamp_planner.goal.hidden import MaybeHiddenError
from clamp_planner.goal.intent import may_leave_choice, phrases_of
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.matching import NoMatchError
from clamp_planner.goal.questions import Asker
from clamp_planner.goal.resolve import Resolver
from clamp_planner.goal.restating.checks import Comparison
from clamp_planner.goal.restating.examples import NOTHING
from clamp_planner.goal.restating.restater import Restater, on_one_line
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent
from clamp_planner.goal.wording import in_words
from clamp_planner.models.reading import ReadingModel
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import Atom, Parameter, Problem, Rule


class Interpreter:
    def __init__(self, vocabulary: Vocabulary, model: ReadingModel | None) -> None:
        """With no model, it reads only plain commands in the words of the domain and of the objects."""
        self._domain = vocabulary.domain
        self.vocabulary = vocabulary
        self._judge = Judge(model) if model else None
        self._restater = Restater(model, vocabulary) if model else None

    def phrases(self, instruction: str) -> list[str]:
        """What perception should look for. Raises `RefusalError` if no scene could make it readable."""
        return phrases_of(self._plain(instruction), self.vocabulary)

    def read(
        self,
        request: PlanRequest,
        problem: Problem,
        asker: Asker,
        table: str = "",
        sees: Callable[[Atom], bool] | None = None,
    ) -> Goal:
        """The goal and the rules that the request's instruction states, over the problem's objects.

        The request's scene says what those objects look like and where they are. `table` names the object
        that is the table, if any. After a history, the words still mean what they did before its first step.
        `sees` tests the facts that are too many to list in the problem, such as what is next to what.

        Raises `RefusalError` rather than guess, with a question if an answer would settle it, and
        `MaybeHiddenError` if a search might.
        """
        scene = request.scene
        things = [self._referent(name, kind, scene, table) for name, kind in problem.objects.items()]
        if request.history:
            problem, things = _before_history(problem, things, request.history)
        camera = scene.camera_pose if scene else np.eye(4)
        # With nothing in sight, no model could find what a phrase means, so none is loaded for that.
        is_blind = scene is not None and not scene.entities and request.problem is None
        setting = Setting(
            self.vocabulary,
            problem,
            things,
            camera,
            None if is_blind else self._judge,
            asker,
            request.conversation,
            on_one_line(request.instruction),
            sees,
        )

        instruction = request.instruction
        plain = self._plain(instruction)
        if plain == instruction and setting.judge:
            # Which wording is used must not depend on the replies, or they would answer other questions.
            try:
                return self._read_plain(plain, replace(setting, asker=Asker()), None)
            except RefusalError as refusal:
                plain = self._without_stray_words(instruction, refusal)
        try:
            goal = self._read_plain(plain, setting, scene)
            if plain != instruction:
                self._require_faithful(plain, goal, setting)
        except RefusalError as refusal:
            refusal.understood = refusal.understood or plain
            refusal.is_open = may_leave_choice(plain, self.vocabulary, request.conversation)
            raise
        return goal

    def _plain(self, instruction: str) -> str:
        """The instruction if the parser reads it, or else a restatement that it reads."""
        try:
            phrases_of(instruction, self.vocabulary)
        except RefusalError as refusal:
            restated = self._restater.restate(instruction) if self._restater else ""
            if not restated or restated == NOTHING:
                raise
            try:
                phrases_of(restated, self.vocabulary)
            except RefusalError as second:
                second.understood = restated
                raise second from refusal
            return restated
        return instruction

    def _without_stray_words(self, instruction: str, refusal: RefusalError) -> str:
        """The parser takes any word after "the" for part of a name, as in "in the bowl mate"."""
        if not (self._restater and isinstance(refusal, NoMatchError)):
            return instruction
        if refusal.is_near:
            return instruction
        if len(refusal.mention.tokens) == 1 and refusal.mention.determined:
            return instruction
        restated = self._restater.restate(instruction)
        is_verb = self.vocabulary.knows_verb(refusal.mention.words[-1]) and not refusal.mention.determined
        if not restated or (_has_as_name(restated, refusal.mention) and not is_verb):
            return instruction
        with suppress(RefusalError):
            phrases_of(restated, self.vocabulary)
            return restated
        return instruction

    def _require_faithful(self, restated: str, goal: Goal, setting: Setting) -> None:
        assert self._judge, "only a model restates"
        in_goal = {word for part in (*goal.parts, *goal.rules) for word in name_words(str(part))}
        # Where a thing is taken from may go unsaid.
        loose = (
            thing for thing in setting.things if setting.is_movable(thing) and not setting.contents_of(thing)
        )
        bystanders = {singular(thing.head) for thing in loose if thing.head not in in_goal}
        comparison = Comparison(setting.said, restated, self.vocabulary)
        if reason := self._second_reading(setting.said) or comparison.doubt(self._judge, bystanders):
            doubt = RefusalError(reason)
            doubt.understood = in_words(goal.parts, goal.rules, self.vocabulary)
            setting.asker.confirm(doubt, f"Is this what you want? {doubt.understood}")

    def _second_reading(self, instruction: str) -> str:
        with suppress(RefusalError):
            try:
                phrases_of(instruction, self.vocabulary)
            except TwoReadingsError as refusal:
                return str(refusal)
        return ""

    def _read_plain(self, plain: str, setting: Setting, scene: Scene | None) -> Goal:
        branch = chosen_branch(plain, setting)
        try:
            return replace(_goal(branch.clauses, setting, branch.topics), remark=branch.remark)
        except UnseenError as unseen:
            has_fixtures = scene and any(entity.kind == "fixture" for entity in scene.entities)
            may_be_hidden = has_fixtures and not (isinstance(unseen, NoMatchError) and unseen.is_bulky)
            rules = _rules_for_search(plain, setting) if may_be_hidden else None
            if rules is None:
                raise
            raise MaybeHiddenError(unseen, rules) from unseen

    def _referent(self, name: str, type_name: str, scene: Scene | None, table: str) -> Referent:
        domain = self._domain
        kinds = (kind for kind in domain.types if domain.accepts(Parameter("?x", (kind,)), type_name))
        places = (self.vocabulary.signature(sense).place for sense in self.vocabulary.relations("in"))
        return Referent(
            name,
            type_name,
            type_words=frozenset(word for kind in kinds for word in name_words(kind)[-1:]),
            stores=any(domain.accepts(place, type_name) for place in places),
            entity=scene.entity(name) if scene else None,
            alias="table" if name == table else "",
        )


def _has_as_name(restated: str, mention: Mention) -> bool:
    """Whether its words are still there, and have not become the command's verb."""
    after_verb = set(name_words(restated)[1:])
    return all(word in after_verb or singular(word) in after_verb for word in mention.words)


def _goal(
    clauses: Sequence[ParsedClause], setting: Setting, topics: Sequence[Sequence[Referent]] = ()
) -> Goal:
    resolver = Resolver(setting, topics)
    resolved = resolver.resolve(clauses)
    fixtures = [thing.name for thing in setting.things if thing.is_fixture]
    return goal_of(resolved, resolver.exclusions(clauses), setting.vocabulary, setting.problem, fixtures)


def _rules_for_search(plain: str, setting: Setting) -> tuple[Rule, ...] | None:
    """The rules to keep while looking for a thing that may be hidden. None if no search is allowed."""
    clauses = chosen_branch(plain, setting).clauses
    # Opening something in order to look must not come ahead of its turn.
    first_stage = min(clause.stage for clause in clauses)
    if any(clause.states and clause.stage > first_stage for clause in clauses):
        return None
    # A prohibition that cannot be read is refused here, with its own reason.
    return _goal([clause for clause in clauses if clause.forbidden or clause.keeps], setting).rules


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
