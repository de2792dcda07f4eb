"""The questions that goal reading puts to a language model. Answers are log-odds: 0 is an even chance.

A small model's answer depends on the wording, so the questions that matter most are put in several ways.
The examples are model-written.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import with_article
from clamp_planner.models.reading import ReadingModel

_ANSWERS_KEPT = 20_000
_LEAST_SHARE = 1e-4
# Below this, a second opinion could not make a difference that counts.
_HOPELESS = -2.5
_CLEARLY = 1.0
_MOST_FOR_LISTED = 1.5


class _Form(NamedTuple):
    """A way of asking: a heading, examples, and the two answers, of which the cautious one is last."""

    heading: str
    line: str
    answers: tuple[str, str]
    yes: str
    no: str
    """Like `yes`, examples with `;` between them and `/` between their parts."""

    @property
    def lead(self) -> str:
        # They alternate unevenly, so that no rhythm suggests the next answer.
        examples = [
            f"{self.about(*example.strip().split('/'))} {answer}\n"
            for answer, listed in zip(self.answers, (self.yes, self.no), strict=True)
            for example in listed.split(";")
        ]
        order = np.random.default_rng(0).permutation(len(examples))
        return f"{self.heading}\n\n{''.join(examples[index] for index in order)}"

    def about(self, first: str, second: str = "") -> str:
        a_first, a_second = (with_article(name or "?") for name in (first, second))
        return self.line.format(first=first, second=second, a_first=a_first, a_second=a_second)


_SYNONYMS = """settee/sofa; trousers/pants; bike/bicycle; tap/faucet; cooker/stove; bookshelf/bookcase;
    hoover/vacuum cleaner; garden hose/hose; piano/grand piano"""
_LOOK_ALIKES = """violin/viola; frog/toad; boot/sandal; cabbage/lettuce; wine glass/beer glass;
    raspberry/blackberry; washer/dryer; shower/bath; guitar case/guitar; goat/coat"""
_SAME_THING = (
    _Form(
        "Each line has two names. They are the same if people use both for one and the same object, "
        "and different if they name two objects that are only alike.",
        "{first} / {second}:",
        ("same", "different"),
        _SYNONYMS,
        _LOOK_ALIKES,
    ),
    _Form(
        "Would an ordinary person use the second name for the first thing?",
        "{a_second} is also called {a_first}:",
        ("true", "false"),
        _SYNONYMS,
        _LOOK_ALIKES,
    ),
    _Form(
        "Shop catalogue. Do the two search terms lead to the same product, or to different products?",
        "{first} | {second} |",
        ("same", "different"),
        _SYNONYMS,
        _LOOK_ALIKES,
    ),
)
_OTHER_NAMES = """settee/sofa; duvet/comforter; tap/faucet; pram/baby carriage; hoover/vacuum cleaner;
    sideboard/buffet; wall clock/clock; coat stand/hat rack; serviette/napkin; garden chair/patio chair"""
_OTHER_THINGS = """violin/viola; boot/sandal; cabbage/lettuce; wine glass/beer glass; washer/dryer;
    guitar case/guitar; rake/hoe; high chair/deck chair; piano/organ; goat/coat"""
_FAIR_NAME = (
    _Form(
        "Could one and the same object be called by both names?",
        "{a_first} and {a_second}:",
        ("yes", "no"),
        _OTHER_NAMES,
        _OTHER_THINGS,
    ),
    _Form(
        "Someone points at a thing and names it. Is the name a fair one, or a mistake?",
        'calls {a_second} "the {first}":',
        ("fair", "mistake"),
        _OTHER_NAMES,
        _OTHER_THINGS,
    ),
    _Form(
        "Questions and answers about everyday words.",
        "Is {a_first} the same thing as {a_second}?",
        ("Yes", "No"),
        _OTHER_NAMES,
        _OTHER_THINGS,
    ),
)
_SHORT_FOR = _Form(
    "Do people say the short name when they mean the thing with the long name?",
    "{first} for {second}:",
    ("yes", "no"),
    """vacuum/vacuum cleaner; hose/garden hose; tape/roll of tape; shades/sun shades;
    stereo/stereo system; cards/card deck""",
    """guitar/guitar case; bird/bird cage; tomato/tomato soup; shoe/shoe polish;
    horse/sea horse; walnut/walnut shell""",
)
_AS_ASKED = _Form(
    "Someone asks for the first thing, and is handed the second. Is that what they asked for?",
    "asked for {first}, got {second}:",
    ("right", "wrong"),
    """hose/garden hose; piano/grand piano; boot/hiking boot; train/toy train; honey/honey jar; settee/sofa;
    bread/rye bread; bike/bicycle""",
    """horse/sea horse; wool/steel wool; ale/ginger ale; guitar/guitar case; violin/viola; sugar/sugar tongs;
    cabbage/lettuce; salt/bath salt""",
)
_REALLY = _Form(
    "Is the thing with the long name really one of those with the short name, "
    "or is only its name like theirs?",
    "is {a_second} really {a_first}?",
    ("yes", "no"),
    "hose/garden hose; piano/grand piano; boot/hiking boot; train/toy train; saw/hack saw; bread/rye bread",
    "horse/sea horse; wool/steel wool; ale/ginger ale; jacket/dust jacket; salt/bath salt; lion/sea lion",
)
_PART = _Form(
    "Is the first a built-in part of the second, or a separate object?",
    "{first} | {second} |",
    ("part", "separate"),
    "piano keyboard/piano; car roof/car; bike saddle/bike; ladder rung/ladder; boat deck/boat",
    "piano stool/piano; car key/car; door mat/door; garden hose/garden; boat trailer/boat; bike shed/bike",
)
_ONLY_LOOKS = _Form(
    "Does the first word only say what the thing looks like or is made of, "
    "or do the two words name a special kind of thing?",
    "{first} {second}:",
    ("looks", "kind"),
    "blue/scarf; oak/bench; yellow/bucket; black/piano; leather/belt; green/door; white/vase",
    "green/tea; black/pudding; brown/sugar; rocking/horse; blue/cheese; steel/wool; ice/skate",
)
_MANY_COLORS = _Form(
    "Does it come in many colours, or is it nearly always of one?",
    "{first}:",
    ("many", "one"),
    "scarf; coat stand; flower pot; piano stool; door handle; hiking boot; paper clip",
    "copper pipe; egg yolk; rye bread; fire engine; lime juice; golf ball; iron nail",
)
_MATERIAL = _Form(
    "Is the first word what the furniture is made of, or does it tell its use or its kind?",
    "{first} {second}:",
    ("material", "use"),
    "oak/bench; leather/settee; marble/table; pine/wardrobe; steel/rack",
    "piano/stool; deck/chair; card/table; shoe/rack; bunk/bed; garden/bench",
)
_MEMBER = _Form(
    "Does the thing belong to the group?",
    "{first} | {second} |",
    ("yes", "no"),
    """tools/hammer; things to read/atlas; dairy products/yogurt; things made of metal/paper clip;
    birds/penguin""",
    """vegetables/pizza; footwear/sock; musical instruments/violin case; flowers/vase; nuts/walnut shell;
    tools/nail""",
)
_HAS_QUALITY = _Form(
    "What things are usually like.",
    "{a_second} is usually {first}:",
    ("true", "false"),
    "green/cucumber; rubbish/used tissue; sharp/razor; rubbish/egg shell; red/fire engine; soft/pillow",
    "blue/tomato; rubbish/wallet; soft/brick; rubbish/loaf; purple/hammer; round/ruler",
)
_GROUP = _Form(
    "Is it a broad category, with many different kinds of thing in it, or one specific kind of thing?",
    "{first}:",
    ("category", "specific"),
    "furniture; musical instruments; dairy products; garment; things to read; gadgets",
    "violins; settee; raspberries; wine glass; hoover; door keys; spanners",
)
_TYPO = _Form(
    "Someone typed the first word. Is it a misspelling of the second, or a real word of its own?",
    "{first} -> {second}:",
    ("misspelling", "word"),
    "umbrela/umbrella; giutar/guitar; voilet/violet; kandle/candle; mirrorr/mirror",
    "goat/coat; viola/violin; batter/butter; rack/rock; clock/cloak; paint/pants",
)
_SAME_ACTION = (
    _Form(
        "Do the two commands mean the same action, or different actions?",
        "{first} | {second} |",
        ("same", "different"),
        """lob the scarf in the trunk/put the scarf in the trunk; yank the hatch open/open the hatch;
        tip the sack into the crate/empty the sack into the crate;
        perch the hat on the hook, ta/put the hat on the hook;
        dig the coin out of the jug/take the coin out of the jug""",
        """grate the cheese into the dish/put the cheese in the dish; bolt the gate/close the gate;
        tip the sack into the crate/put the sack in the crate;
        glue the tile to the wall/move the tile to the wall;
        iron the shirt on the board/put the shirt on the board""",
    ),
    _Form(
        "In a request to a robot, is the first verb only a casual word for the second, "
        "or does it ask for more?",
        "{first} -> {second}:",
        ("casual", "more"),
        "lob/put; yank/open; perch/put; dig/take; lug/move; nab/pick; trade/swap; ditch/throw",
        "grate/put; bolt/close; glue/move; iron/put; spray/put; unscrew/take; roll/move",
    ),
)
_COLORS = "The usual colour of things.\n\ncucumber: green\nshirt: any\nfire engine: red\ncoal: black\n"
_SORTING = (
    "Sort each thing into its group, or none.\n\nGroups: tools; dairy products; things to read; none\n"
    "yogurt: dairy products\natlas: things to read\ncandle: none\nhammer: tools\n\n"
)


class Judge:
    """Asks a model what words mean, and remembers its latest answers."""

    def __init__(self, model: ReadingModel) -> None:
        self._model = model
        self._answers: dict[tuple[str, str, tuple[str, ...]], Floats] = {}

    def same_thing(self, said: str, names: Sequence[str]) -> Floats:
        """For each name, whether what was said is another word for it, and not for something like it."""
        first, *others = _SAME_THING
        odds = self._odds(first, [(said, name) for name in names])
        hopeful = [index for index, each in enumerate(odds) if each > _HOPELESS]
        # A bookshelf is called a shelf, and not the other way round.
        is_kind_of = [said.endswith(name) and each > 0 for name, each in zip(names, odds, strict=True)]
        pairs = [(names[index], said) if is_kind_of[index] else (said, names[index]) for index in hopeful]
        opinions = [self._odds(form, pairs) for form in others]
        odds[hopeful] = np.mean([odds[hopeful], *opinions], axis=0)
        return odds

    def loosely_same(self, said: str, names: Sequence[str]) -> Floats:
        """The most lenient opinion alone."""
        return self._odds(_SAME_THING[0], [(said, name) for name in names])

    def fair_name(self, said: str, names: Sequence[str]) -> Floats:
        """Whether one object could go by both names, though they are no synonyms in a dictionary."""
        pairs = [(said, name) for name in names]
        return np.asarray(np.mean([self._odds(form, pairs) for form in _FAIR_NAME], axis=0))

    def is_short_for(self, short: str, long: str) -> float:
        return float(self._odds(_SHORT_FOR, [(short, long)])[0])

    def would_do(self, said: str, names: Sequence[str]) -> Floats:
        """Whether someone who asked for the one would accept each named thing. Spelling sways this least."""
        return self._odds(_AS_ASKED, [(said, name) for name in names])

    def really_are(self, noun: str, names: Sequence[str]) -> Floats:
        """Whether each named thing is one of those, and does not just go with them or sound like them."""
        return self._odds(_REALLY, [(noun, name) for name in names])

    def keep_meaning(self, noun: str, names: Sequence[str]) -> Floats:
        """For names that end in the noun: a garden hose is a hose, but a sea horse is no horse."""
        pairs = [(noun, name) for name in names]
        return np.asarray(np.mean([self._odds(form, pairs) for form in (_SHORT_FOR, _AS_ASKED, _REALLY)], 0))

    def members(self, groups: Sequence[str], names: Sequence[str]) -> tuple[Floats, Floats]:
        """Whether each named thing is in each group, and a score for which it fits best: names x groups."""
        alone = self._odds(_MEMBER, [(group, name) for name in names for group in groups])
        lines = [f"Groups: {'; '.join(groups)}; none\n{name}:" for name in names]
        together = self._log_shares(_SORTING, lines, (*groups, "none"))
        alone = alone.reshape(-1, len(groups))
        listed = together[:, :-1] - together[:, -1:]
        # With a list before it, the model seldom says "none", so that counts for less.
        return (2 * alone + np.minimum(listed, _MOST_FOR_LISTED)) / 3, (alone + listed) / 2

    def have_quality(self, quality: str, names: Sequence[str]) -> Floats:
        if quality not in english.COLORS:
            return self._odds(_HAS_QUALITY, [(quality, name) for name in names])
        colors = (quality, *sorted(english.COLORS - {quality}), "any")
        shares = self._log_shares(_COLORS, [f"{name}:" for name in names], colors)
        return np.asarray(shares[:, 0] - np.logaddexp.reduce(shares[:, 1:], axis=1))

    def may_be_colored(self, color: str, noun: str, name: str) -> bool:
        """Whether the named thing could be what a colour and a noun call for.

        It could not if they make a kind, as "green tea" does, or if it has a colour of its own.
        """
        if self._odds(_ONLY_LOOKS, [(color, noun)])[0] <= _CLEARLY:
            return False
        return self.is_furniture(name) or bool(self._odds(_MANY_COLORS, [(name,)])[0] > _CLEARLY)

    def is_furniture(self, name: str) -> bool:
        return bool(self._odds(_MEMBER, [("furniture", name)])[0] > _CLEARLY)

    def is_material(self, word: str, furniture: str) -> bool:
        return bool(self._odds(_MATERIAL, [(word, furniture)])[0] > _CLEARLY)

    def is_part_of(self, part: str, whole: str) -> float:
        return float(self._odds(_PART, [(part, whole)])[0])

    def is_group(self, said: str) -> bool:
        return bool(self._odds(_GROUP, [(said,)])[0] > _CLEARLY)

    def is_typo(self, typed: str, word: str) -> float:
        return float(self._odds(_TYPO, [(typed, word)])[0])

    def same_action(self, said: tuple[str, str], restated: tuple[str, str]) -> float:
        """Each is a command and its verb."""
        pairs = zip(said, restated, strict=True)
        return float(
            np.mean([self._odds(form, [pair]) for form, pair in zip(_SAME_ACTION, pairs, strict=True)])
        )

    def _odds(self, form: _Form, cases: Sequence[tuple[str, ...]]) -> Floats:
        shares = self._log_shares(form.lead, [form.about(*case) for case in cases], form.answers)
        return np.asarray(shares[:, 0] - shares[:, 1])

    def _log_shares(self, lead: str, lines: Sequence[str], options: tuple[str, ...]) -> Floats:
        if len(self._answers) > _ANSWERS_KEPT:
            self._answers.clear()
        new = [line for line in dict.fromkeys(lines) if (lead, line, options) not in self._answers]
        for line, shares in zip(new, self._model.shares(lead, new, options) if new else (), strict=True):
            # A broken model's answer counts as the cautious one.
            sound = shares if np.isfinite(shares).all() else np.eye(len(options))[-1]
            self._answers[lead, line, options] = np.log(np.maximum(sound, _LEAST_SHARE))
        return np.array([self._answers[lead, line, options] for line in lines]).reshape(-1, len(options))
