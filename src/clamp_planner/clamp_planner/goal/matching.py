"""Which objects a noun phrase can mean: by its words first, then by sight, then by a model."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.goal.coverage import Coverage
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.names import bins_called, called, nearly_called
from clamp_planner.goal.namesakes import mere_namesakes
from clamp_planner.goal.questions import Asker
from clamp_planner.goal.synonyms import might_name, respelled
from clamp_planner.goal.things import Referent, either, listed

_MOST_OPTIONS = 6
_WIDER_THAN_DRAWERS = 0.17
"""Metres."""


class NoMatchError(UnseenError):
    """Nothing is called by a phrase, which may have taken in words that are no part of a name."""

    def __init__(self, message: str, mention: Mention, near: Sequence[Referent]) -> None:
        """The `near` things look roughly as the phrase says, the likeliest first."""
        super().__init__(message)
        self.is_near = bool(near)
        looks_bulky = bool(near and near[0].entity and near[0].entity.extent[1] > _WIDER_THAN_DRAWERS)
        is_furniture = mention.is_place and singular(mention.words[-1]) in english.FURNITURE
        self.is_bulky = looks_bulky or is_furniture
        """It is furniture or an appliance, by its name or by the likeliest thing, so no drawer hides it."""
        self.mention = mention


class NameMatcher:
    def __init__(self, things: Sequence[Referent], judge: Judge | None, asker: Asker) -> None:
        self._things = things
        self._judge = judge
        self._asker = asker
        self.sorted_into: Sequence[Mention] = ()
        """The phrases for several things that the request sends to different places."""

    def might_name(self, mention: Mention, things: Sequence[Referent], has_rival: bool) -> list[Referent]:
        """Those that the phrase could be a loose name for. It is for where other signs agree."""
        if self._judge is None or not things:
            return []
        words = [respelled(self._judge, word, self._things) for word in mention.words]
        return might_name(self._judge, words, things, has_rival)

    def matching(
        self, mention: Mention, words: Sequence[str], among: Sequence[Referent], many: bool
    ) -> list[Referent]:
        """The things that the phrase covers. Where that is in doubt, the person is asked.

        `words` are the mention's, less any that pick by position or size. The model is asked only about
        things that are `among` those given. `many` says whether several things are meant.
        """
        found: list[Referent] = []
        if not mention.describes:
            found = self._by_names(mention, words, among, many)
            # The camera has seen the things. The model would know only the rough names that it gave them.
            if not (found or many) and (near := nearly_called(words, among)):
                return self._ask_what_is_meant(mention, near, many)
            if self._judge and not found:
                words = [respelled(self._judge, word, self._things) for word in words]
                found = self._by_names(mention, words, among, many)
        others = [thing for thing in among if thing not in found]
        rivals = [other for other in self.sorted_into if other is not mention]
        sure, doubtful, ranked = Coverage(mention, words, many, found, others, rivals).beyond_names(
            self._judge
        )
        found += sure
        if self._judge and mention not in self.sorted_into:
            # They are not dropped, since the model may be wrong. The person is asked.
            namesakes = mere_namesakes(self._judge, words, [thing for thing in found if thing in among])
            found = [thing for thing in found if thing not in namesakes]
            doubtful = [*namesakes, *doubtful]
            ranked = [*namesakes, *(thing for thing in ranked if thing not in namesakes)]
        if not found:
            near = nearly_called(words, among)
            ranked = [*near, *(thing for thing in ranked if thing not in near)]
            found = self._ask_what_is_meant(mention, doubtful if many and doubtful else ranked, many)
        elif doubtful and mention.quantity != "any":
            found += self._ask_whether_covered(mention, doubtful) if many else doubtful
        return [thing for thing in self._things if thing in found]

    def _by_names(
        self, mention: Mention, words: Sequence[str], among: Sequence[Referent], many: bool
    ) -> list[Referent]:
        found = called(words, self._things, mention.determined)
        if not found and mention.is_place:
            found = bins_called(words, among)
        # A glass bottle is not "the glass" that something can be put in, nor a trash can "the trash" to move.
        is_usable = any(thing in among or same_noun(words[-1], thing.head) for thing in found)
        if self._judge and (not is_usable or (many and words[-1] in english.WASTE and not mention.is_place)):
            return []
        # With "paper in the bin, and bags in the chest", a paper bag is a bag.
        if mention in self.sorted_into:
            nouns = {singular(other.words[-1]) for other in self.sorted_into} - {singular(words[-1])}
            return [thing for thing in found if singular(thing.head) not in nouns]
        return found

    def _ask_what_is_meant(self, mention: Mention, likely: Sequence[Referent], many: bool) -> list[Referent]:
        seen = "I see" if any(thing.entity for thing in self._things) else "The objects are"
        message = f"Nothing matches '{mention.text}'. {seen}: {listed(self._things) or 'none'}."
        goes_on = any(thing.is_followed_by_more(mention.words) for thing in self._things)
        if goes_on:
            message += f" Leave out '{mention.words[-1]}' if it is no part of a name."
        doubt = NoMatchError(message, mention, [] if goes_on else nearly_called(mention.words, likely))
        groups: dict[str, list[Referent]] = {}
        for thing in likely:
            groups.setdefault(thing.spoken_name if many else thing.name, []).append(thing)
        offered = list(groups.values())[:_MOST_OPTIONS]
        if not offered:
            raise doubt
        options = [" and ".join(thing.name for thing in group) for group in offered]
        return offered[
            self._asker.choose(doubt, f"By '{mention.text}', do you mean {either(options)}?", options)
        ]

    def _ask_whether_covered(self, mention: Mention, doubtful: Sequence[Referent]) -> list[Referent]:
        doubt = RefusalError(f"I cannot tell whether '{mention.text}' covers {listed(doubtful)}. Use names.")
        if len(doubtful) > _MOST_OPTIONS:
            raise doubt
        return [t for t in doubtful if self._asker.is_so(doubt, f"Does '{mention.text}' include {t.name}?")]
