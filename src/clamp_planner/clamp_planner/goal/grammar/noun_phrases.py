"""Reads one noun phrase: its determiners, its nouns, and a side such as "on the left"."""

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english, unsupported
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention, is_number, quantify
from clamp_planner.goal.grammar.tokens import Tokens
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import singular


def is_determiner(word: str) -> bool:
    return word in english.DETERMINERS or is_number(word)


def starts_noun_phrase(word: str) -> bool:
    """Whether the word can only be the first of a noun phrase."""
    is_whole = word in english.PRONOUNS or word in english.WHOLE_PHRASES or word.startswith("[")
    return is_determiner(word) or is_whole


class NounPhraseReader:
    def __init__(self, tokens: Tokens, vocabulary: Vocabulary, verb: str) -> None:
        """`verb` is the last one before the phrase."""
        self._tokens = tokens
        self._vocabulary = vocabulary
        self._verb = verb

    def read(self) -> Mention:
        """Takes the phrase from the tokens. Raises `RefusalError` if the thing or its number is unclear."""
        tokens = self._tokens
        start = tokens.position
        if tokens.peek().startswith("["):
            text = tokens.take().strip("[]")
            return Mention(text, text.split(), "all", describes=True)
        mention = Mention("", [])
        determiners = self._determiners()
        if tokens.peek() in english.PRONOUNS:
            tokens.take()
            mention.quantity = "pronoun"
            if tokens.peek() in ("all", "both"):
                tokens.take()
        elif tokens.peek() in english.WHOLE_PHRASES:
            determiners += self._whole_phrase(is_first_word=not determiners)
            mention.tokens = ["thing"]
        elif determiners and tokens.ahead(["contents of"]):
            # "The contents of the jar" is every thing that's in the jar.
            tokens.reword("that's", "in")
            determiners = ["every"]
            mention.tokens = ["thing"]
        else:
            mention.tokens = self._nouns(after_determiner=bool(determiners))
        if not mention.tokens and mention.quantity != "pronoun":
            # In "stack a on b", a is a name; and in "the red one and 2", so is 2.
            name = determiners.pop()
            if name != "a" and not is_number(name):
                raise self._no_noun(name)
            mention.tokens = [name]
        if mention.tokens:
            unsupported.require_thing(mention.tokens, determined=bool(determiners))
        if self._is_first_of_both(mention, determiners):
            determiners.pop(0)
            start += 1
        quantify(mention, determiners)
        self._read_side(mention)
        mention.text = tokens.text_since(start)
        return mention

    def _is_first_of_both(self, mention: Mention, determiners: list[str]) -> bool:
        """In "both the pen and the key", "both" counts no pens."""
        is_one = bool(mention.tokens) and singular(mention.tokens[-1]) == mention.tokens[-1]
        is_joined = self._tokens.peek() == "and" and self._tokens.peek(1) in english.DEFINITE
        return determiners == ["both", "the"] and is_one and is_joined

    def _determiners(self) -> list[str]:
        found: list[str] = []
        while self._determiner_is_next(found):
            found.append(self._tokens.take())
        return found

    def _determiner_is_next(self, earlier: list[str]) -> bool:
        word = self._tokens.peek()
        # In "the other one", one is the noun.
        if word == "one" and "other" in earlier:
            return False
        if is_determiner(word):
            return True
        if not earlier:
            return word == "other"
        if word in ("piece", "pieces", "rest"):
            return self._tokens.peek(1) == "of"
        return word in ("of", "other", "remaining") or (word == "more" and is_number(earlier[-1]))

    def _whole_phrase(self, is_first_word: bool) -> list[str]:
        """Takes words such as "everything else", and gives the determiners that they stand for."""
        tokens = self._tokens
        word = tokens.take()
        determiners = [english.WHOLE_PHRASES[word]]
        if tokens.peek() == "else":
            determiners.append(tokens.take())
        if is_first_word and word == "whatever" and tokens.peek() == "is":
            tokens.reword("that's")
        return determiners

    def _nouns(self, after_determiner: bool) -> list[str]:
        """The words of the phrase, with the head noun last."""
        tokens = self._tokens
        words: list[str] = []
        # Straight after "the", words such as back and first can only describe the noun.
        tag = english.FIXED_PHRASES.get(tokens.peek())
        if after_determiner and tag in (Tag.PARTICLE, Tag.FIRST, Tag.THEN):
            words.append(tokens.take())
        while not tokens.ends_phrase():
            word = tokens.peek()
            if words and word == "of":
                return self._with_contents(words)
            if words and self._follows_phrase(word):
                break
            words.append(tokens.take())
        return words

    def _with_contents(self, words: list[str]) -> list[str]:
        """Takes "of soda" after "can", and gives soda, can."""
        tokens = self._tokens
        tokens.take()
        if tokens.peek() in english.DEFINITE:
            tokens.take()
        if tokens.ends_phrase():
            return [*words, "of"]
        return [*self._nouns(after_determiner=True), *words]

    def _follows_phrase(self, word: str) -> bool:
        if self._is_suffix(word):
            return False
        return starts_noun_phrase(word) or self._is_resulting_state(word)

    def _is_suffix(self, word: str) -> bool:
        """As in "the red one", "block 2" and "block a"."""
        return word == "one" or word.isdigit() or (word == "a" and self._tokens.ends_phrase(1))

    def _is_resulting_state(self, word: str) -> bool:
        """As in "leave the door open" and "I want the door closed"."""
        may_be_state = self._verb in english.CAUSING and self._tokens.ends_phrase(1)
        return may_be_state and bool(self._vocabulary.states(word))

    def _read_side(self, mention: Mention) -> None:
        """In "the pen on the left" the last words pick a pen, but in "on the left of the jar" they do not."""
        tokens = self._tokens
        side = tokens.ahead(english.SIDES)
        length = len(side.split())
        if side and tokens.ends_phrase(length) and tokens.peek(length) != "of":
            tokens.skip(side)
            mention.tokens.insert(0, english.SIDES[side])
            mention.side = side

    def _no_noun(self, determiner: str) -> RefusalError:
        phrase = self._tokens.fixed_phrase()
        if phrase in unsupported.REASONS:
            return unsupported.cannot_act_on(phrase)
        return RefusalError(f"I cannot tell what '{determiner}' points to. Name the thing.")
