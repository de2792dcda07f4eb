"""An object, with the words that its name and type give it."""

from collections.abc import Sequence
from dataclasses import dataclass

from clamp_core.scene import Entity
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import name_words, same_noun

_MAX_LISTED = 40


@dataclass(frozen=True)
class Referent:
    """An object that a noun phrase may refer to."""

    name: str
    type: str
    type_words: frozenset[str] = frozenset()
    """The noun of its type, and of each type above that."""
    stores: bool = False
    """Whether things can be put in it."""
    entity: Entity | None = None
    """What perception saw of it. An object from a problem file has none."""
    alias: str = ""
    """A further noun for it, such as "table"."""
    found_later: bool = False
    """It was out of sight when the instruction was given."""
    handled: bool = False
    """The robot has been at it since then."""

    @property
    def is_fixture(self) -> bool:
        return self.entity is not None and self.entity.kind == "fixture"

    @property
    def is_surface(self) -> bool:
        """Whether it is made for things to lie on, whatever its type."""
        seen_flat = self.entity is not None and self.entity.kind == "surface"
        return seen_flat or not english.SURFACES.isdisjoint({self.head, *self.type_words})

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for word in name_words(self.name) if word != "of")

    @property
    def head(self) -> str:
        """The noun: the can of `soda_can_2` and of `can_of_soda`, and the block of `block_red`."""
        words = name_words(self.name.replace("-", "_").split("_of_")[0])
        nouns = [word for word in words if len(word) > 1 and not word.isdigit()]
        plain = [word for word in nouns if word not in english.COLORS]
        return (plain or nouns or words or (self.name,))[-1]

    @property
    def modifiers(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if word != self.head and not word.isdigit())

    @property
    def spoken_name(self) -> str:
        """With no number: "red soda can"."""
        return " ".join(word for word in name_words(self.name) if not word.isdigit()) or self.name

    @property
    def kind(self) -> str:
        """With no number, colour, size or material: "soda can"."""
        modifiers = [word for word in self.modifiers if word not in english.LOOKS]
        return " ".join([*modifiers, self.head])

    @property
    def looks(self) -> set[tuple[str, str]]:
        """What its name and the camera tell of its colour, size, position and material."""
        words = [*self.modifiers, self.entity.color if self.entity else ""]
        return {english.LOOKS[word] for word in words if word in english.LOOKS}

    @property
    def colors(self) -> set[str]:
        return {value for aspect, value in self.looks if aspect == "color"}

    @property
    def is_bin(self) -> bool:
        """A storage bin is none."""
        is_bare_bin = self.kind == "bin"
        return self.stores and (is_bare_bin or not (english.BINS - {"bin"}).isdisjoint(self.words))

    def is_described_by(self, word: str) -> bool:
        return any(same_noun(word, own) for own in (*self.words, *self.type_words))

    def is_package_of(self, noun: str) -> bool:
        """A milk carton is a package of milk, but a bottle of apple juice is none of apples."""
        is_package = self.head in english.PACKAGING | english.PACKAGING_OR_STORAGE
        contents = [word for word in self.modifiers if word not in english.COLORS]
        return is_package and bool(contents) and same_noun(noun, contents[-1])

    def is_followed_by_more(self, words: Sequence[str]) -> bool:
        """Whether a phrase names this thing and goes on, as "bowl lid" and "bowl somehow" do."""
        *modifiers, head = words
        if self.head in english.COLORS | english.CATEGORIES or head in self.words:
            return False
        if head in english.PACKAGING | english.PACKAGING_OR_STORAGE:
            return False
        return any(same_noun(word, self.head) for word in modifiers)


def listed(things: Sequence[Referent]) -> str:
    """The names of the things, for a message. A long list is cut short."""
    names = list(dict.fromkeys(thing.name for thing in things))
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more


def either(names: Sequence[str]) -> str:
    """As in "a, b or c", for a question."""
    *earlier, last = names[:_MAX_LISTED]
    return f"{', '.join(earlier)} or {last}" if earlier else last
