"""How a plan is chosen among the valid ones."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from clamp_planner.lookahead.trained import TrainedGuide

GuideChoice: TypeAlias = "Literal['count', 'none'] | TrainedGuide"


@dataclass(frozen=True)
class Sampling:
    """At a temperature of zero the best score wins. Above that, the seed fixes the draws."""

    temperature: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class Decoding:
    """The settings of one planner. No setting can make a returned plan invalid."""

    guide: GuideChoice = "count"
    horizon: int | None = None
    """The most steps allowed. By default, those of a short plan plus `slack`."""
    slack: int = 1
    sampling: Sampling = field(default_factory=Sampling)
    timeout: float = 120.0
    """Seconds for one request, without the loading of models."""
    weight: float = 1.0
    """Of the lookahead, beside the model's log-probability."""
    adapt_samples: int = 0
    """Adapt a trained guide to each request, on this many plans sampled for it."""
    explain: bool = False
    tidy: bool = True
    """False is for ablations: plans stay valid, but may wander within the budget."""
    order_block: int = 5
    """The most choices of order that are scored after one prefix. With 1, each sees all earlier steps."""

    @property
    def trained_guide(self) -> TrainedGuide | None:
        return None if isinstance(self.guide, str) else self.guide
