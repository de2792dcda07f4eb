"""Answers about the table, from one look. What is only remembered, or may be out of sight, is said to be."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError
from clamp_core.scene import FIXTURE_STATES, TABLE, UNOPENED_STATES, Entity, Relation
from clamp_executor.result import Sight
from clamp_executor.talk.names import capitalized, listed, named_by, spoken

_STATE_WORDS = {"open": "open", "closed": "closed", "ajar": "not seen to be fully open or closed"}


class TableFacts:
    """Each public method answers one kind of question. One that names nothing known raises `RefusalError`.

    Args:
        it: The entity that "it" stands for, if there is one.
    """

    def __init__(self, sight: Sight, it: str | None = None) -> None:
        self._scene = sight.scene
        self._is_whole = sight.is_whole
        self._is_hand_known = sight.is_hand_known
        self._it = it

    def everything(self) -> str:
        if not self._scene.entities:
            return self._with_blind_spots("I see nothing on the table.")
        return self._with_blind_spots(self._places_of(self._scene.entities))

    def holding(self) -> str:
        if not self._is_hand_known:
            return "I cannot tell whether my fingers hold anything. The next task will find out."
        held = self._scene.held
        return f"I am holding {spoken(held)}." if held else "I am holding nothing."

    def where(self, thing: str) -> str:
        return " ".join(self._position_of(entity) for entity in self._find(thing))

    def color(self, thing: str) -> str:
        return " ".join(
            capitalized(f"{spoken(entity.name)} looks {entity.color}.") for entity in self._find(thing)
        )

    def exists(self, thing: str) -> str:
        return self._places_of(self._find(thing))

    def count(self, thing: str, kind: str = "", place: str = "") -> str:
        """How many there are; or, with `kind` and `place`, how many are in or on that."""
        found = self._find(thing)
        if place and not _is_table(place):
            targets = [entity.name for entity in self._find(place)]
            found = [e for e in found if any(self._is_at(e.name, kind, target) for target in targets)]
        elif place:
            found = [entity for entity in found if self._is_at(entity.name, kind, TABLE)]
        return self._with_blind_spots(f"I count {len(found)}. {self._places_of(found)}".strip())

    def contents(self, kind: str, place: str) -> str:
        """What is `in` or `on` that place."""
        if _is_table(place):
            return self.everything()
        return " ".join(self._contents_of(entity, kind) for entity in self._find(place))

    def is_at(self, thing: str, kind: str, place: str) -> str:
        """Yes or no is said only of what is seen, and only if it is so of all that the words fit."""
        things = self._find(thing)
        targets = [TABLE] if _is_table(place) else [entity.name for entity in self._find(place)]
        verdicts = {any(self._is_at(entity.name, kind, target) for target in targets) for entity in things}
        places = self._places_of(things)
        # People call what lies in a dish "on" it too, so that is not denied.
        is_near_miss = verdicts == {False} and any(self._rest_of(e.name).target in targets for e in things)
        if len(verdicts) > 1 or is_near_miss or not all(map(self._is_certain, things)):
            return places
        return f"{'Yes' if verdicts.pop() else 'No'}. {places}"

    def is_in_state(self, thing: str, state: str) -> str:
        wanted = "closed" if state == "shut" else state
        seen = {self._state_of(entity) for entity in self._find(thing)}
        if seen not in ({"open"}, {"closed"}):
            return self.state(thing)
        return f"{'Yes' if wanted in seen else 'No'}. {self.state(thing)}"

    def state(self, thing: str) -> str:
        sentences = []
        for entity in self._find(thing):
            name = spoken(entity.name)
            if seen := self._state_of(entity):
                sentences.append(capitalized(f"{name} is {_STATE_WORDS[seen]}."))
            elif entity.kind == "fixture":
                sentences.append(f"I cannot see {name} now.")
            else:
                sentences.append(f"I cannot tell whether {name} is open: I was not taught how it opens.")
        return " ".join(sentences)

    def _find(self, phrase: str) -> list[Entity]:
        if phrase in ("it", "that"):
            entity = self._scene.entity(self._it or "")
            if entity is None:
                raise RefusalError(f"I cannot tell what '{phrase}' is. Name the thing.")
            return [entity]
        found = named_by(phrase, self._scene)
        if not found:
            known = listed([spoken(entity.name) for entity in self._scene.entities]) or "nothing"
            raise RefusalError(
                self._with_blind_spots(f"I see nothing that I call '{phrase}'. I know of {known}.")
            )
        return found

    def _contents_of(self, place: Entity, kind: str) -> str:
        inside = [
            entity for entity in self._scene.entities if self._rest_of(entity.name).target == place.name
        ]
        piled = self._scene.with_contents(entity.name for entity in inside)
        sentences = [self._places_of([entity for entity in self._scene.entities if entity.name in piled])]
        if kind == "in" and self._state_of(place) in UNOPENED_STATES:
            sentences.append(f"I cannot see inside {spoken(place.name)}, since it is not open.")
        elif not place.visible:
            sentences.append(f"I cannot see {spoken(place.name)} now.")
        elif not inside:
            sentences.append(f"I see nothing {kind} {spoken(place.name)}.")
        return " ".join(filter(None, sentences))

    def _places_of(self, entities: Sequence[Entity]) -> str:
        """One sentence for all that share a place."""
        groups: dict[tuple[str, bool], list[str]] = {}
        for entity in entities:
            groups.setdefault((self._place_of(entity), self._is_certain(entity)), []).append(
                spoken(entity.name)
            )
        sentences = []
        for (place, is_certain), names in groups.items():
            if is_certain:
                sentences.append(
                    capitalized(f"{listed(names)} {'is' if len(names) == 1 else 'are'} {place}.")
                )
            else:
                them = "it" if len(names) == 1 else "them"
                sentences.append(f"I last knew {listed(names)} to be {place}, and cannot see {them} now.")
        return " ".join(sentences)

    def _position_of(self, entity: Entity) -> str:
        sentence = self._places_of([entity])
        if not entity.visible or self._rest_of(entity.name).target != TABLE:
            return sentence
        x, y, _ = entity.position
        return f"{sentence.removesuffix('.')}, at x {x:.2f} m, y {y:.2f} m."

    def _place_of(self, entity: Entity) -> str:
        rest = self._rest_of(entity.name)
        return "in my gripper" if rest.kind == "held" else f"{rest.kind} {spoken(rest.target)}"

    def _with_blind_spots(self, answer: str) -> str:
        """For an answer that something unseen could make incomplete."""
        shut = [spoken(name) for name in self._scene.unopened]
        if shut:
            answer += f" I cannot see inside {listed(shut)}."
        if not self._is_whole:
            answer += " Part of the table is out of my view from where the arm stands."
        return answer

    def _is_at(self, name: str, kind: str, target: str) -> bool:
        """What is piled on something in a container is in it too."""
        if kind == "on":
            return self._rest_of(name) == Relation("on", name, target)
        inside = (r.subject for r in self._scene.relations if (r.kind, r.target) == ("in", target))
        return name in self._scene.with_contents(inside)

    def _is_certain(self, entity: Entity) -> bool:
        """The fingers tell of what the camera cannot see between them."""
        return entity.visible or (entity.name == self._scene.held and self._is_hand_known)

    def _rest_of(self, name: str) -> Relation:
        return next(relation for relation in self._scene.relations if relation.subject == name)

    def _state_of(self, entity: Entity) -> str | None:
        states = (state for state in self._scene.states if state.kind in FIXTURE_STATES and entity.visible)
        return next((state.kind for state in states if state.subject == entity.name), None)


def _is_table(phrase: str) -> bool:
    return phrase.removeprefix("the ") == TABLE
