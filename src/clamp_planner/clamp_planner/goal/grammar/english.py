"""The closed word classes of English commands. No object or domain is named here."""

from enum import Enum, auto

from clamp_core.colors import COLOR_NAMES


class Tag(Enum):
    """The part that a word or phrase plays in a command. `FIXED_PHRASES` lists the words of most of them."""

    FILLER = auto()
    """Politeness, with no bearing on the goal wherever it stands."""
    OPENER = auto()
    """Leads in to a command. Anywhere else it would narrow a phrase, as in "the pens I need"."""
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
    VERB = auto()
    STATE = auto()
    THING = auto()


def split_list(text: str) -> list[str]:
    """The entries of a list that is written with commas."""
    return [entry.strip() for entry in text.split(",")]


PREPOSITIONS = {
    spelling: meaning
    for meaning, spellings in {
        "in": "in, inside, inside of, within, into, in to",
        "on": "on, upon, atop, on top of, on the top of, onto, on to, onto the top of, on top",
        "under": "under, underneath, beneath",
        "below": "below",
        "to": "to, over to, ->",
        "at": "at",
        "from": "from, out of, off of, off, from inside, from on top of",
        "with": "with",
        "next to": "next to, beside, near, by, close to, adjacent to",
        "left of": "left of, to the left of, on the left of, to the left side of, on the left side of",
        "right of": "right of, to the right of, on the right of, to the right side of, on the right side of",
        "in front of": "in front of, to the front of",
        "behind": "behind",
        "between": "between, in between",
        "above": "above, over",
    }.items()
    for spelling in split_list(spellings)
}
"""Each spelling of a preposition, with its meaning."""
DIRECTIONAL = frozenset(
    split_list("into, in to, onto, on to, onto the top of, to, over to, to the front of, ->")
)
"""These can only say where a thing goes, and never where it is."""
PARTICLES = frozenset(split_list("up, down, away, back, out, off, on, in"))

FIXED_PHRASES: dict[str, Tag] = {
    phrase: tag
    for tag, phrases in {
        Tag.PARTICLE: "up, down, away, back, out",
        Tag.PREPOSITION: ", ".join(PREPOSITIONS),
        Tag.FILLER: "please, pls, plz, kindly, thanks, thank you, for me, for us, now, right now",
        Tag.OPENER: """ok, okay, hey, hi, hello, hey robot,
            go ahead and, let's, let's have, try to, can you, could you, would you, will you,
            would you mind, do you mind, you should, you must, you need to, i want, i need, i'd like,
            i would like, we need, we want, i want you to, i need you to, i'd like you to,
            i would like you to, your task is to, be sure to, make sure to, make sure you, remember to,
            don't forget to, do not forget to""",
        Tag.ENSURE: "make sure, make sure that, ensure, ensure that, see to it that",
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
    }.items()
    for phrase in split_list(phrases)
} | dict.fromkeys(",.;:!?", Tag.COMMA)

FULL_STOPS = (".", ";", "!")

CONTRASTS = frozenset(split_list("not, but not, and not, instead of, rather than"))
"""Exceptions that can set one place against another."""

NUMBERS = {
    word: n
    for n, word in enumerate(split_list("one, two, three, four, five, six, seven, eight, nine, ten"), 1)
}
DEFINITE = frozenset(split_list("the, this, that, these, those, my, our, your"))
INDEFINITE = frozenset(split_list("a, an, any, some, either, another"))
UNIVERSAL = frozenset(split_list("all, every, each, both"))
DETERMINERS = DEFINITE | INDEFINITE | UNIVERSAL
PRONOUNS = frozenset(split_list("it, them, they"))
GENERIC_NOUNS = frozenset(split_list("thing, object, item, one"))
WHOLE_PHRASES = {"everything": "every", "anything": "any", "something": "any", "whatever": "every"}

SIDES = {
    phrase: adjective
    for adjective, phrases in {
        "leftmost": "on the left, at the left, on the far left, at the far left",
        "rightmost": "on the right, at the right, on the far right, at the far right",
        "nearest": "in the front, at the front",
        "farthest": "in the back, at the back",
        "middle": "in the middle, at the middle",
    }.items()
    for phrase in split_list(phrases)
}
"""Words after a noun that say the same as an adjective before it."""

SELECTORS = {
    word: meaning
    for meaning, words in {
        "leftmost": "leftmost, left",
        "rightmost": "rightmost, right",
        "middle": "middle, center, centre",
        "nearest": "nearest, closest, nearer, closer, front",
        "farthest": "farthest, furthest, farther, further, far, back, rear",
        "smallest": "smallest, smaller, small, little",
        "largest": "largest, biggest, larger, bigger, large, big",
        "shortest": "shortest, shorter, short",
        "tallest": "tallest, taller, tall",
    }.items()
    for word in split_list(words)
}
"""Adjectives that pick one of several like things by its position or its size."""

COLORS = frozenset(COLOR_NAMES)
_MORE_COLORS = "tan, beige, silver, gold, golden, navy, teal, turquoise, maroon, violet, crimson, scarlet"
LOOKS = {
    **{word: ("color", word) for word in (*COLORS, *split_list(_MORE_COLORS))},
    **{
        word: (
            "size" if meaning.endswith("est") and meaning not in ("nearest", "farthest") else "position",
            meaning,
        )
        for word, meaning in SELECTORS.items()
    },
    **{
        word: ("position", word.replace("upper", "top").replace("lower", "bottom"))
        for word in split_list("top, upper, bottom, lower")
    },
    **{
        word: ("material", word.removesuffix("en"))
        for word in split_list("wood, wooden, metal, plastic, ceramic")
    },
    **{word: ("shape", word) for word in split_list("round, square")},
}
"""Adjectives that say how a thing looks, and not what it is. Each has its aspect, and its value of that."""
HELD = frozenset(split_list("held, grasped, gripped, lifted"))
SUITABLE = frozenset(split_list("suitable, appropriate, proper, sensible"))
ALSO_A_NOUN = frozenset(["orange"])
ONLY_COLORS = COLORS - ALSO_A_NOUN
COLLECTIVES = frozenset(
    split_list("fruit, food, produce, cutlery, silverware, crockery, stationery, laundry, clothing")
)
"""Singular in form, though "the fruit" means all of it."""
WASTE = frozenset(split_list("trash, rubbish, garbage, waste, junk, litter"))
"""No kind of thing: whether a tissue is rubbish is for its owner to say."""
CATEGORIES = (COLLECTIVES | WASTE).union(
    split_list(
        """vegetable, berry, nut, meat, snack, sweet, drink, dish, utensil, tool, toy, animal, vehicle,
        device, supply"""
    )
)
"""Few of their members have the word in their names, so names cannot tell what these cover."""
PACKAGING = frozenset(split_list("carton, can, bottle, packet, pack, tin, tube, tub, sachet, bar"))
"""A milk carton may be called "the milk"."""
PACKAGING_OR_STORAGE = frozenset(split_list("box, jar, bag"))
COLLECTIONS = frozenset(split_list("chain, ring, deck, set, bunch, bundle"))
PORTIONS = frozenset(split_list("set, bunch, roll, pair"))
"""A pair of scissors is the scissors."""
VESSELS = frozenset(split_list("bowl, cup, mug, glass, pot, pan, jug, pitcher, kettle"))
"""What goes in these is poured out of its packaging."""
SURFACES = frozenset(split_list("surface, table, counter, shelf, tray, plate, saucer, mat, pad, board"))
FLAT = frozenset(split_list("table, counter, mat, pad, board, floor"))
"""Nothing is loosely said to be "in" one of these."""
PUSHING = frozenset(split_list("push, slide, shove, nudge, drag, pull"))
MIDDLES = frozenset(split_list("middle, center, centre"))
PARTS = frozenset(split_list("top, back, side, edge, corner, front, middle, center, centre, end, surface"))
"""The top of a bench is the bench, as a place."""
STORAGE = frozenset(split_list("shelf, rack"))
"""What is on one of these is put away."""
FURNITURE = STORAGE.union(
    split_list("table, desk, counter, bench, cabinet, cupboard, dresser, drawer, cart, chair, stool, sofa"),
    split_list("stove, oven, microwave, fridge, sink, dishwasher"),
)
"""As a place, none of these is looked for in a drawer."""
BINS = WASTE | frozenset(split_list("bin, recycling, dustbin, trashcan, wastebasket"))

PLACING = frozenset(
    split_list("put, place, set, position, deposit, insert, add, stack, store, stow, stash, keep, leave")
)
"""The place after one of these is where the thing should end up."""
PUTTING = PLACING | frozenset(
    split_list(
        """lay, move, transfer, relocate, shift, bring, carry, deliver, send, transport, return, drop, load,
        pack, pile, rest, sit, mount, hang, perch, park, arrange, serve, tuck, slip, stick, pop, plop, plonk,
        nestle, throw, toss, chuck, discard, gather, collect, sort, tidy, take, get, fetch, have"""
    )
)
"""With a destination, these ask only that the thing end up there.

All but those of `PLACING` also make sense with none: "move the pen on the tray" may say where the pen is.
"""
DISCARDING = frozenset(split_list("throw, toss, chuck"))
"""With away or out, these mean discard."""
EMPTYING = frozenset(split_list("empty, clear, unload, dump, tip"))
SWAPPING = frozenset(split_list("swap, exchange"))
KEEPING = frozenset(["keep", "leave"])
"""Said of what is so already, these mean that it stays so all along."""
SYNONYMS = {"shut": "close"}
LIFTING = frozenset(split_list("pick, lift, raise"))
"""With "into" or "onto", these are ways of putting."""
HOLDING = LIFTING | frozenset(split_list("grab, grasp, grip, hold"))
FETCHING = frozenset(split_list("take, get, fetch, bring, remove, retrieve, unstack"))
"""Alone these leave open where the thing should end up."""
REMOVING = frozenset(["remove", "unstack"])
"""These say that the thing leaves its place, even if they do not name it."""
TOUCHING = frozenset(split_list("touch, use, handle, disturb"))
MOVING = HOLDING | FETCHING | frozenset(split_list("move, shift, carry, relocate"))
"""Forbidden with no destination, these mean that the thing stays where it is."""
CAUSING = frozenset(split_list("make, get, have, leave, keep, turn, switch"))
"""These take a state: leave it open."""
FILLING = {"fill": "in", "load": "in", "stuff": "in", "top": "on"}
"""Fill the jar with beans: the beans go in the jar."""
INVERSE_VERBS = {"contains": "in", "supports": "on"}
"""As predicates, these name the place first."""
