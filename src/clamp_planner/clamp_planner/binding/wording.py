"""How each action is said in English: as the binding gives it, or else from the domain's own names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from clamp_core.errors import InputError
from clamp_planner.pddl.model import Action, Domain

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding

_PREPOSITIONS = frozenset(
    "in into inside on onto at to from off out under over above below behind beside near with".split()  # noqa: SIM905
)
_ANY_LINK = "with"
_VARIABLE = re.compile(r"(\?[\w-]+)")


class Template(NamedTuple):
    """A sentence with a gap for each parameter of an action."""

    texts: tuple[str, ...]
    """What comes before each gap, and then what follows the last."""
    gaps: tuple[int, ...]
    """The number of the parameter that fills each gap."""

    def filled(self, phrases: Sequence[str]) -> str:
        """The whole sentence. `phrases` are in the order of the parameters."""
        return self.up_to(len(self.gaps), phrases) + self.texts[-1]

    def up_to(self, count: int, phrases: Sequence[str]) -> str:
        """The sentence as far as the end of its first `count` gaps."""
        return "".join(text + phrases[gap] for text, gap in zip(self.texts, self.gaps[:count], strict=False))


class _Relation(NamedTuple):
    """An effect that puts one parameter in, on or at another, or takes it from there."""

    thing: str
    place: str
    preposition: str
    adds: bool


def words_of(name: str) -> list[str]:
    return re.findall(r"[^-_]+", name) or [name]


def template_for(action: Action, domain: Domain, binding: Binding | None) -> Template:
    if binding and action.name in binding.sentences:
        return read_template(binding.sentences[action.name], action)
    return _from_names(action, _verb(action, domain), list(_relations(action, binding)))


def read_template(text: str, action: Action) -> Template:
    """Reads a sentence such as `I put ?x in ?c`. Raises `InputError` if it does not fit the action."""
    declared = [parameter.name for parameter in action.parameters]
    parts = _VARIABLE.split(" ".join(text.split()).rstrip(".") + ".")
    used = [variable.lower() for variable in parts[1::2]]
    if sorted(used) != sorted(declared):
        wanted = f"each of {', '.join(declared)} once" if declared else "no variable"
        raise InputError(f"sentences.{action.name}: write a sentence with {wanted}.")
    # Brackets are kept for telling apart steps that would otherwise read the same.
    if "(" in text or ")" in text:
        raise InputError(f"sentences.{action.name}: write plain English, with no brackets.")
    return Template(tuple(parts[::2]), tuple(map(declared.index, used)))


def _verb(action: Action, domain: Domain) -> list[str]:
    """The words of the action's name, less those that only repeat a parameter, as in `open-container`."""
    first, *others = words_of(action.name)
    nouns = {name for parameter in action.parameters for name in parameter.types}
    # With no types to tell them apart, `load-truck` and `load-ship` need their nouns.
    if [words_of(name)[0] for name in domain.actions].count(first) == 1:
        nouns |= {parameter.name.lstrip("?") for parameter in action.parameters}
    return [first, *(word for word in others if word not in nouns or word in _PREPOSITIONS)]


def _from_names(action: Action, verb: Sequence[str], relations: Sequence[_Relation]) -> Template:
    """`put-in` gives "I put ?x in ?c", and so does `put` if it makes `(in ?x ?c)` true."""
    names = [parameter.name for parameter in action.parameters]
    if not names:
        return Template((f"I {' '.join(verb)}.",), ())

    thing = relations[0].thing if relations else names[0]
    links = {name: _link(name, thing, relations) for name in names if name != thing}
    if links and len(verb) > 1 and verb[-1] in _PREPOSITIONS:
        *verb, preposition = verb
        if preposition not in links.values():
            place = relations[0].place if relations else list(links)[-1]
            links[place] = preposition
    rest = sorted(links, key=lambda name: links[name] == _ANY_LINK)
    between = [" out of " if links[name] == "out" else f" {links[name]} " for name in rest]
    return Template((f"I {' '.join(verb)} ", *between, "."), tuple(map(names.index, [thing, *rest])))


def _link(parameter: str, thing: str, relations: Sequence[_Relation]) -> str:
    """The preposition that goes before a parameter."""
    if parameter.lstrip("?") in _PREPOSITIONS:
        return parameter.lstrip("?")
    for relation in relations:
        if (relation.thing, relation.place) == (thing, parameter):
            if not relation.adds:
                return "from"
            return "to" if relation.preposition == "at" else relation.preposition
    return _ANY_LINK


def _relations(action: Action, binding: Binding | None) -> Iterator[_Relation]:
    """Those that the action makes true come first."""
    names = {parameter.name for parameter in action.parameters}
    for effect in sorted(action.effects, key=lambda effect: not effect.adds):
        predicate, arguments = effect.atom
        if len(arguments) != 2 or len(names.intersection(arguments)) != 2:
            continue
        words = words_of(predicate)
        if binding and predicate in binding.predicates:
            source = binding.predicates[predicate]
            arguments = source.in_order(arguments)
            words += [word for observation in source.perceived for word in words_of(observation)]
        if binding:
            words += binding.wording.get(predicate, [])
        preposition = next((word for word in words if word in _PREPOSITIONS), None)
        if preposition:
            yield _Relation(arguments[0], arguments[1], preposition, effect.adds)
