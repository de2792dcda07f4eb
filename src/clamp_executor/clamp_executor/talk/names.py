"""From a person's words to the entities that have those very words, and from names back to English."""

from collections.abc import Sequence

from inflection import pluralize

from clamp_core.scene import Entity, Scene
from clamp_executor.talk.utterances import plain

_DETERMINERS = {"the", "a", "an", "any", "some", "all", "my", "your", "that", "this", "those", "these"}
_ANY_THING = ("thing", "object", "item", "one")
_ANYTHING = ("anything", "something", "everything")


def named_by(phrase: str, scene: Scene) -> list[Entity]:
    """Those whose name, colour and label have all of its words. Synonyms and categories match nothing."""
    words = plain(phrase).split()
    while len(words) > 1 and words[0] in _DETERMINERS:
        words = words[1:]
    return [entity for entity in scene.entities if words and _is_called(entity, words)]


def spoken(name: str) -> str:
    """As in "the red block 2"."""
    return f"the {name.replace('_', ' ')}"


def listed(parts: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _is_called(entity: Entity, words: list[str]) -> bool:
    name = plain(entity.name).split()
    label = plain(entity.label).split() or name
    own = {*name, *label, *plain(entity.color).split()}
    *qualities, noun = words
    if noun.isdecimal():
        return own.issuperset(words)
    # A coffee mug is a mug, and no coffee.
    nouns = (label[-1], *_ANY_THING)
    is_its_noun = noun in _ANYTHING or any(noun in (singular, pluralize(singular)) for singular in nouns)
    return is_its_noun and own.issuperset(qualities)
