"""The closed word classes of English commands. No object or domain is named here."""

from enum import Enum, auto


class Tag(Enum):
    FILLER = auto()
    """Politeness and framing, with no bearing on the goal."""
    ENSURE = auto()
    AND = auto()
    COMMA = auto()
    THEN = auto()
    FIRST = auto()
    IN_ORDER = auto()
    BEFORE = auto()
    AFTER = auto()
    FORBID = auto()
    OR = auto()
    TOO = auto()
    THERE = auto()
    EXCEPT = auto()
    THAT = auto()
    IS = auto()
    SHOULD = auto()
    PREPOSITION = auto()
    PARTICLE = auto()
    UNSUPPORTED = auto()
    VERB = auto()
    STATE = auto()
    THING = auto()


def _split(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


PREPOSITIONS = {
    spelling: meaning
    for meaning, spellings in {
        "in": "in, inside, inside of, within, into, in to",
        "on": "on, upon, atop, on top of, on the top of, onto, on to, onto the top of, on top",
        "under": "under, underneath, beneath, below",
        "to": "to, over to, ->",
        "at": "at",
        "from": "from, out of, off of, off, from inside, from on top of",
        "with": "with",
        "next to": "next to, beside, near, by, close to, adjacent to",
        "left of": "left of, to the left of, on the left of",
        "right of": "right of, to the right of, on the right of",
        "in front of": "in front of",
        "behind": "behind",
        "above": "above, over",
    }.items()
    for spelling in _split(spellings)
}
DIRECTIONAL = frozenset(_split("into, in to, onto, on to, onto the top of, to, over to, ->"))
PARTICLES = frozenset(_split("up, down, away, back, out, off, on, in"))

FIXED_PHRASES: dict[str, Tag] = {
    phrase: tag
    for tag, phrases in {
        Tag.PARTICLE: "up, down, away, back, out",
        Tag.PREPOSITION: ", ".join(PREPOSITIONS),
        Tag.FILLER: """please, pls, plz,
            kindly, thanks, thank you, for me, for us, now, right now, just, only,
            ok, okay, hey, hi, hello, hey robot, gently, carefully, slowly, neatly, safely,
            go ahead and, let's, let's have, try to, can you, could you, would you, will you,
            would you mind, do you mind, you should, you must, you need to, i want, i need, i'd like,
            i would like, we need, we want, i want you to, i need you to, i'd like you to,
            i would like you to, your task is to, be sure to, make sure to, make sure you, remember to,
            don't forget to, do not forget to""",
        Tag.ENSURE: "make sure, make sure that, ensure, ensure that, see that, see to it that",
        Tag.AND: "and, &, as well as, plus, along with, together with",
        Tag.THEN: """then, after that, afterwards, afterward, finally, lastly, next, last,
            at the end, second, secondly, third, thirdly, fourth, followed by""",
        Tag.FIRST: "first, firstly, first of all, start by, begin by",
        Tag.IN_ORDER: "in that order, in this order, in order",
        Tag.BEFORE: "before, before you",
        Tag.AFTER: "after, after you, only after, only after you, before that, but first",
        Tag.FORBID: """don't, dont, do not, never, without, without ever, avoid, avoiding, while avoiding,
            try not to, be careful not to, take care not to, be sure not to, make sure not to,
            make sure you don't, make sure you do not, make sure you never, you must not, you mustn't,
            you must never, you should not, you shouldn't, being careful not to, taking care not to,
            making sure not to, stay away from, keep away from, staying away from""",
        Tag.OR: "or, nor",
        Tag.THERE: "there, in there, on there",
        Tag.TOO: "too, as well, also, again",
        Tag.EXCEPT: """not, but not, and not, except, except for, but, other than, apart from, instead of,
            rather than""",
        Tag.THAT: "that is, that are, that's, which is, which are",
        Tag.IS: "is, are, ends up, end up",
        Tag.SHOULD: """should, must, needs to, need to, has to, have to, ought to, is to, go, goes,
            belongs, belong, be, to be, to go, can go""",
        Tag.UNSUPPORTED: """if, unless, when, whenever, while, until, once,
            neither, no, none, nothing, stop, shouldn't, mustn't,
            can't, cannot, isn't, what, what's, where, where's, which, who, why, how, do, does, did,
            was, were, maybe, perhaps, later, between, around, against, through, toward, towards,
            outside, for, so, because, instead, respectively, most, half""",
    }.items()
    for phrase in _split(phrases)
} | dict.fromkeys(",.;:!?", Tag.COMMA)

NUMBERS = {
    word: n for n, word in enumerate(_split("one, two, three, four, five, six, seven, eight, nine, ten"), 1)
}
DEFINITE = frozenset(_split("the, this, that, these, those, my, our, your"))
INDEFINITE = frozenset(_split("a, an, any, some, either, another"))
UNIVERSAL = frozenset(_split("all, every, each, both"))
PRONOUNS = frozenset(_split("it, them, they"))
GENERIC_NOUNS = frozenset(_split("thing, object, item, one"))
WHOLE_PHRASES = {"everything": "every", "anything": "any", "something": "any", "whatever": "every"}

SIDES = {
    f"{lead} {side}": adjective
    for side, adjective in {
        "left": "leftmost",
        "far left": "leftmost",
        "right": "rightmost",
        "far right": "rightmost",
        "front": "nearest",
        "back": "farthest",
        "middle": "middle",
    }.items()
    for lead in (("on the", "at the") if "left" in side or "right" in side else ("in the", "at the"))
}

COLORS = frozenset(_split("red, orange, yellow, green, blue, purple, pink, brown, black, gray, white"))
ALSO_A_NOUN = frozenset(["orange"])
COLLECTIVES = frozenset(
    _split("fruit, food, produce, cutlery, silverware, crockery, stationery, laundry, clothing")
)
"""Singular in form, though "the fruit" means all of it."""
PACKAGING = frozenset(_split("carton, can, bottle, packet, pack, tin, tube, tub, sachet"))
"""A milk carton may be called "the milk"."""
PACKAGING_OR_STORAGE = frozenset(_split("box, jar, bag"))

PUTTING = frozenset(
    _split(
        """put, place, set, lay, position, move, transfer, relocate, shift, bring, carry, deliver, send,
        transport, return, drop, deposit, insert, load, pack, add, stack, pile, stand, rest, sit, mount,
        hang, perch, park, arrange, serve, store, stow, stash, keep, leave, tuck, slip, stick, pop,
        plop, throw, toss, chuck, dump, discard, gather, collect, sort, tidy, take, get, fetch, have,
        make"""
    )
)
"""With a destination, these ask only that the thing end up there."""
CLEARING = frozenset(_split("discard, dump, collect, gather, sort, tidy, pack, load"))
"""After these, and after away, out or up, "on the shelf" may say where the things are now."""
LEAVING = frozenset(_split("leave, keep, move, bring, carry, shift, relocate"))
"""With these, "the pens on the tray" may mean only those already there."""
KEEPING = frozenset(["keep", "leave"])
"""Said of what is so already, these mean that it stays so all along."""
SYNONYMS = {"shut": "close"}
HOLDING = frozenset(_split("pick, grab, grasp, grip, lift, hold, raise"))
FETCHING = frozenset(_split("take, get, fetch, remove, retrieve, unstack"))
"""Alone these leave open where the thing should end up."""
TOUCHING = frozenset(_split("touch, use, handle, disturb"))
MOVING = HOLDING | FETCHING | frozenset(_split("move, shift, carry, relocate"))
"""Forbidden with no destination, these mean that the thing stays where it is."""
CAUSING = frozenset(_split("make, get, have, leave, keep, turn, switch"))
"""These take a state: leave it open."""
FILLING = {"fill": "in", "load": "in", "stuff": "in", "top": "on"}
"""Fill the jar with beans: the beans go in the jar."""
INVERSE_VERBS = {"contains": "in", "supports": "on"}
