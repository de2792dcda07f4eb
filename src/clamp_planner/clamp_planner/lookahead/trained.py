"""A guide that has learnt a model's taste in plans."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_planner.lookahead.alphabet import Alphabet, mention_order, spelling
from clamp_planner.lookahead.hmm import Hmm, normalised
from clamp_planner.lookahead.lookahead import Lookahead
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import Domain, Problem


@dataclass(frozen=True, eq=False)
class Conditioning:
    """A linear map from one model's hidden state, at the end of the prompt, to the logits of the start."""

    model: str
    weights: Floats
    bias: Floats

    def start(self, hidden_state: Floats) -> Floats:
        logits = np.nan_to_num(self.weights @ hidden_state + self.bias)
        return normalised(np.exp(logits - logits.max()))


@dataclass(frozen=True, eq=False)
class TrainedGuide:
    """An HMM over plans, with the alphabet and the actions that it was fitted for."""

    hmm: Hmm
    alphabet: Alphabet
    actions: Mapping[str, int]
    """Those that it was fitted for, each with its number of parameters."""
    origin: tuple[Mapping[str, object], ...] = ()
    """How it was trained, and then each change."""
    conditioning: Conditioning | None = None
    name: str = field(default="GUIDE", compare=False)
    """What errors call it."""

    def unknown_actions(self, domain: Domain) -> list[str]:
        return [name for name, arity in actions_of(domain).items() if self.actions.get(name) != arity]

    def require_domain(self, domain: Domain) -> None:
        """Raises `InputError` if the domain has an action that the guide was not fitted for."""
        if unknown := self.unknown_actions(domain):
            raise InputError(
                f"The guide does not fit the domain '{domain.name}': it does not know {', '.join(unknown)}. "
                f"Run: clamp guide adapt {shlex.quote(self.name)} --domain FILE --problems DIR --out NEW"
            )

    def require_tokenizer(self, model: LanguageModel | None) -> None:
        """Raises `InputError` if the guide is over tokens that are not this model's."""
        if self.alphabet.kind == "tokens" and model is None:
            raise InputError(
                "The guide is over a model's tokens, so it needs that model. Give --model, "
                "or run: clamp guide train --alphabet meta --domain FILE --problems DIR --out NEW"
            )
        if model and not self.alphabet.fits(model):
            raise InputError(
                f"The guide does not fit the tokenizer of {model.name}. "
                f"Run: clamp guide remap {shlex.quote(self.name)} --model {shlex.quote(model.name)} --out NEW"
            )

    def lookahead(
        self,
        problem: Problem,
        model: LanguageModel | None,
        hidden_state: Callable[[], Floats | None] | None = None,
    ) -> Lookahead:
        """Returns the lookahead for one problem.

        `hidden_state` is given if the prompt has an image. It costs a pass, so it is read only if needed.
        """
        spell = spelling(self.alphabet.kind, mention_order(problem), model)
        conditioning = self.conditioning

        def start() -> Floats:
            if conditioning and hidden_state and model and model.name == conditioning.model:
                state = hidden_state()
                if state is not None and state.shape == conditioning.weights.shape[1:]:
                    return conditioning.start(state)
            return self.hmm.start

        return Lookahead(self.hmm, lambda operator: self.alphabet.columns(spell(operator.step)), start)


def actions_of(domain: Domain) -> dict[str, int]:
    """Returns the number of parameters of each action."""
    return {name: len(action.parameters) for name, action in domain.actions.items()}
