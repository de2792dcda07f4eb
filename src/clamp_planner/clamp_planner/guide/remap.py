"""Moves a guide over one model's tokens to another's, through the tokens' text."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from clamp_core.errors import InputError
from clamp_planner.guide.train import SMOOTHING
from clamp_planner.lookahead.alphabet import END, OTHER, Alphabet
from clamp_planner.lookahead.hmm import smoothed
from clamp_planner.lookahead.trained import TrainedGuide
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.models.trie import LINE_END, spelled


@dataclass(frozen=True)
class Coverage:
    """How many of the guide's tokens became one token, several, or none."""

    single: int
    several: int
    unmapped: int


def remap(source: TrainedGuide, model: LanguageModel) -> tuple[TrainedGuide, Coverage]:
    """Returns the guide over this model's tokens, and how well the old tokens were covered.

    A token that becomes several shares its probability among them. Image conditioning is left behind.
    A guide over meta-tokens raises `InputError`.
    """
    if source.alphabet.kind != "tokens":
        raise InputError(f"{source.name} is over meta-tokens, which serve any tokenizer. Use it as it is.")
    # A token that is part of a character has no text to go by.
    targets = [[] if "\ufffd" in text else _tokens(model, text) for text in source.alphabet.texts]
    alphabet = Alphabet("tokens").extended(chain(*targets), model)
    old = source.hmm.emissions
    emissions = np.zeros((len(old), len(alphabet)))
    emissions[:, [END, OTHER]] = old[:, [END, OTHER]]
    for column, tokens in zip(source.alphabet.columns(source.alphabet.symbols), targets, strict=True):
        columns = alphabet.columns(tokens) or [OTHER]
        for target in columns:
            emissions[:, target] += old[:, column] / len(columns)
    lengths = [len(tokens) for tokens in targets]
    single = lengths.count(1)
    unmapped = lengths.count(0)
    coverage = Coverage(single, several=len(lengths) - single - unmapped, unmapped=unmapped)
    guide = replace(
        source,
        hmm=replace(source.hmm, emissions=smoothed(emissions, SMOOTHING)),
        alphabet=alphabet,
        origin=(*source.origin, {"made_by": "remap", "model": model.name, **vars(coverage)}),
        conditioning=None,
    )
    return guide, coverage


def _tokens(model: LanguageModel, text: str) -> list[str]:
    """After a letter or a line's end, whichever leaves the text to tokens of its own."""
    for context in (LINE_END, "(a"):
        before = model.encode(context)
        tokens = model.encode(context + text)
        if tokens[: len(before)] == before:
            return list(map(str, tokens[len(before) :]))
    return list(map(str, spelled(model, "", text)))
