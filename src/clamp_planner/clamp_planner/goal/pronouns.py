"""What "it" and "them" stand for: something in the clause before, in the hand, or in the last task."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import singular
from clamp_planner.goal.references import Fits, Reference, Referencer
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent


class Antecedents:
    def __init__(
        self, setting: Setting, referencer: Referencer, topics: Sequence[Sequence[Referent]]
    ) -> None:
        """`topics` are the groups of things that a condition has just spoken of."""
        self._referencer = referencer
        self._is_movable = setting.is_movable
        self._groups = [[Reference(tuple(group))] for group in topics or _on_the_speakers_mind(setting)]
        self.are_from_outside = True
        self._vessel: list[Reference] = []
        """What the last clause put something in."""

    def note(self, subjects: list[Reference], targets: list[Reference], is_prohibition: bool) -> None:
        # A pronoun after a prohibition may reach back past it.
        if self.are_from_outside or not is_prohibition:
            self._groups = []
        self.are_from_outside = False
        self._groups += [group for group in (subjects, targets) if group]
        self._vessel = targets if all(thing.stores for each in targets for thing in each.things) else []

    def note_emptied(self, vessels: Sequence[Referent]) -> None:
        self._groups.append([Reference(tuple(vessels))])

    def of(
        self,
        pronoun: Mention,
        fits: Fits,
        but: Sequence[Reference],
        moves_on: bool,
        preferred: Sequence[Fits] = (),
    ) -> list[Reference]:
        """A pronoun never means one of `but`. Where it could mean several, the person is asked.

        `moves_on` says that it is sent to a further place, with no "then" since the last clause.
        Each of `preferred` narrows the options down, unless it would leave none.
        """
        wants_one = pronoun.text.endswith("it")
        groups = self._groups
        if self.are_from_outside:
            # A task or a condition is about its first thing, and a place is what can take something.
            fitting = [g for g in groups if all_fit(g, fits) and not is_among(g[0], but)]
            places = [g for g in fitting if all(t.stores or t.is_surface for t in g[0].things)]
            groups = (places if pronoun.is_place and places else fitting)[:1]
        options = []
        for group in groups:
            is_one = sum(reference.count for reference in group) == 1
            is_taken = any(is_among(reference, but) for reference in group)
            # Keys and scissors are one thing each.
            head = group[0].things[0].head
            if (
                (is_one == wants_one or (is_one and singular(head) != head))
                and all_fit(group, fits)
                and not is_taken
            ):
                options.append(group)
        # After "put the pen in the jar", to carry "them" is to carry the jar.
        if not (options or wants_one) and self._vessel and all_fit(self._vessel, fits):
            options = [self._vessel]
        # In "put the pen in the jar and put it on the tray", to move the pen would undo the first clause.
        if moves_on and self._vessel in options and all_fit(self._vessel, self._is_movable):
            options = [self._vessel]
        for is_preferred in preferred:
            options = [group for group in options if all_fit(group, is_preferred)] or options
        doubt = RefusalError(f"I cannot tell what '{pronoun.text}' refers to. Name it.")
        if not options or pronoun.excluded or (pronoun.located and not self.are_from_outside):
            raise doubt
        if len(options) == 1:
            return options[0]
        if not wants_one or any(reference.choose for group in options for reference in group):
            raise doubt
        things = [group[0].things[0] for group in options]
        return options[things.index(self._referencer.one_of(doubt, pronoun.text, things))]


def all_fit(references: Sequence[Reference], fits: Fits) -> bool:
    return all(fits(thing) for reference in references for thing in reference.things)


def is_among(reference: Reference, others: Sequence[Reference]) -> bool:
    """Two indefinite phrases are never the same, since they may choose different things."""
    if reference.choose is not None:
        return any(other is reference for other in others)
    return any(other.choose is None and other.things == reference.things for other in others)


def _on_the_speakers_mind(setting: Setting) -> list[list[Referent]]:
    done = setting.last_outcomes
    subjects = dict.fromkeys(subject for subject, atom, _ in done if len(atom.arguments) == 2)
    subjects = subjects or dict.fromkeys(subject for subject, _, _ in done)
    places = dict.fromkeys(name for _, atom, _ in done for name in atom.arguments if name not in subjects)
    held = [thing for thing in setting.things if setting.is_held(thing)]
    groups = (held, [setting.by_name[name] for name in subjects], [setting.by_name[name] for name in places])
    return [group for group in groups if group]
