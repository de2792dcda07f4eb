"""The words by which a domain's predicates can be asked for. They come from the domain's own names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import name_words, stem
from clamp_planner.pddl.model import Action, Atom, Domain

_EMPTY_WORDS = {"is", "are", "been", "located", "placed", "the"}


class Sense(NamedTuple):
    predicate: str
    reversed: bool = False
    """The sentence names the second argument first."""

    def atom(self, subject: str, target: str) -> Atom:
        return Atom(self.predicate, (target, subject) if self.reversed else (subject, target))


class UnaryState(NamedTuple):
    """A one-place predicate made true or false."""

    predicate: str
    value: bool = True


Meaning = TypeVar("Meaning", Sense, UnaryState)


class Vocabulary:
    def __init__(self, domain: Domain, wording: Mapping[Sense, Sequence[str]]) -> None:
        self.domain = domain
        self._relations: dict[str, list[Sense]] = defaultdict(list)
        self._relation_verbs: dict[str, list[Sense]] = defaultdict(list)
        self._states: dict[tuple[str, ...], list[UnaryState]] = defaultdict(list)
        for predicate, parameters in domain.predicates.items():
            types = {word for p in parameters for name in p.types for word in name_words(name)}
            self._learn(Sense(predicate), [w for w in name_words(predicate) if w not in _EMPTY_WORDS], types)
        for sense, phrases in wording.items():
            for phrase in phrases:
                self._learn(sense, [w for w in name_words(phrase.lower()) if w not in _EMPTY_WORDS], set())
        named = set(self._states)
        for action in domain.actions.values():
            self._learn_action(action, named)

    def knows_verb(self, word: str) -> bool:
        general = (
            english.PUTTING | english.MOVING | english.TOUCHING | english.CAUSING | english.FILLING.keys()
        )
        known = {*map(stem, general), *self._relation_verbs, *(key[0] for key in self._states)}
        return stem(word) in known or stem(english.SYNONYMS.get(word, word)) in known

    def is_inflected(self, verb: str) -> bool:
        """True of "moved" and "moving", but not of a domain's own "shred"."""
        action_words = {word for action in self.domain.actions for word in name_words(action)}
        return verb.endswith(("ed", "ing")) and stem(verb) != verb and verb not in action_words

    def relations(self, preposition: str) -> list[Sense]:
        if senses := self._relations.get(preposition):
            return senses
        if preposition == "under":
            return [Sense(sense.predicate, not sense.reversed) for sense in self.relations("on")]
        if preposition == "to":
            return list(dict.fromkeys(s for meaning in ("in", "on", "at") for s in self.relations(meaning)))
        return []

    def relations_named_by(self, verb: str) -> list[Sense]:
        return self._relation_verbs.get(stem(verb), [])

    def states(self, *words: str) -> list[UnaryState]:
        """All of these hold once, say, `switch`, `on` is done to a thing."""
        spelled = name_words(" ".join(words))
        plainer = [english.SYNONYMS.get(word, word) for word in spelled]
        return self._states.get(_key(spelled)) or self._states.get(_key(plainer), [])

    def _learn(self, sense: Sense, words: list[str], types: set[str]) -> None:
        arity = len(self.domain.predicates[sense.predicate])
        # `door-open` and `in-column` repeat their parameters' types.
        for spelled in (words, [word for word in words if word not in types]):
            if spelled and arity == 1:
                _add(self._states[_key(spelled)], UnaryState(sense.predicate))
            elif spelled and arity == 2:
                self._learn_relation(sense, spelled)

    def _learn_relation(self, sense: Sense, words: list[str]) -> None:
        whole, rest = _preposition(words), _preposition(words[1:])
        if words[0] in english.INVERSE_VERBS and len(words) == 1:
            _add(self._relations[english.INVERSE_VERBS[words[0]]], Sense(sense.predicate, not sense.reversed))
        elif whole:
            _add(self._relations[whole], sense)
        elif rest or len(words) == 1:
            _add(self._relation_verbs[stem(words[0])], sense)
            # `stored-in` is a way of being in; `afraid-of` and `fits-in` are not.
            if rest and stem(words[0]) in {*map(stem, english.PUTTING), "contain"}:
                _add(self._relations[rest], sense)

    def _learn_action(self, action: Action, named: set[tuple[str, ...]]) -> None:
        verb, *rest = name_words(action.name) or ("",)
        effects = [effect for effect in action.effects if not effect.parameters]
        pairs = {e.atom.predicate for e in effects if e.adds and len(e.atom.arguments) == 2}
        if len(pairs) == 1 and verb not in english.FETCHING:
            senses = self._orders(min(pairs))
            for sense in senses:
                _add(self._relation_verbs[stem(verb)], sense)
            if verb in english.PUTTING and (meaning := _preposition(rest)) and meaning not in self._relations:
                self._relations[meaning] += senses
        types = {word for p in action.parameters for name in p.types for word in name_words(name)}
        words = [verb, *(word for word in rest if word not in types)]
        if not pairs and _key(words) not in named and (outcome := _outcome(action)):
            self._states.setdefault(_key(words), outcome)

    def _orders(self, predicate: str) -> list[Sense]:
        """Which argument a sentence names first is known from a preposition or from types, never guessed."""
        if known := [s for senses in self._relations.values() for s in senses if s.predicate == predicate]:
            return known[:1]
        first, second = self.domain.predicates[predicate]
        shared = any(
            self.domain.accepts(first, t) and self.domain.accepts(second, t) for t in self.domain.types
        )
        return [] if shared else [Sense(predicate), Sense(predicate, reversed=True)]


def _outcome(action: Action) -> list[UnaryState]:
    """What the action makes true and false of the one thing that it acts on."""
    changes = [e for e in action.effects if len(e.atom.arguments) == 1 and not e.parameters]
    if len({effect.atom.arguments for effect in changes}) != 1:
        return []
    # That a thing is let go of goes without saying.
    return [
        UnaryState(e.atom.predicate, e.adds) for e in changes if e.adds or stem(e.atom.predicate) != "hold"
    ]


def _preposition(words: Sequence[str]) -> str:
    """Also when written as one word, as in `leftof`."""
    return next(
        (m for text, m in english.PREPOSITIONS.items() if text.replace(" ", "") == "".join(words)), ""
    )


def _key(words: Sequence[str]) -> tuple[str, ...]:
    joined = "".join(words)
    if len(words) == 1 and joined[:2] in ("on", "in") and len(joined) > 5:
        words = [joined[:2], joined[2:]]  # ontable
    return tuple(map(stem, words))


def _add(known: list[Meaning], new: Meaning) -> None:
    if new not in known:
        known.append(new)
