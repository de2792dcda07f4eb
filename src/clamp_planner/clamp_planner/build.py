"""From configuration to a planner."""

from __future__ import annotations

from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from clamp_core.config import NO_MODEL, Models, is_server
from clamp_core.errors import InputError
from clamp_core.files import read_pddl, read_source
from clamp_core.plan import Source
from clamp_planner.decode.settings import Decoding
from clamp_planner.domains import BUNDLED_DOMAIN, binding_beside
from clamp_planner.goal.grammar.vocabulary import Sense
from clamp_planner.goal.reader import GoalReader
from clamp_planner.pddl.domain import read_domain
from clamp_planner.planner import ConstrainedPlanner

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding
    from clamp_planner.decode.settings import GuideChoice
    from clamp_planner.models.protocol import LanguageModel
    from clamp_planner.models.reading import ReadingModel

_IMPORTED_ON_DEMAND = ("binding.from_scene", "decode.plan_decoder", "explain.no_plan", "goal.interpreter")


class PlannerFactory:
    """Planners for any domain that share one pair of models."""

    def __init__(self, models: Models, decoding: Decoding | None = None) -> None:
        self._reader = build_reader(models.reader, models.device)
        self._writer = build_model(models.planner, models.device)
        self._decoding = decoding or Decoding()

    def load_models(self) -> None:
        """Also imports what a formal problem can do without, so that no request waits for that."""
        for module in _IMPORTED_ON_DEMAND:
            import_module(f"clamp_planner.{module}")
        for model in (self._reader, self._writer):
            if model:
                model.load()

    def from_text(self, domain_text: Source, binding_text: Source | None) -> ConstrainedPlanner:
        domain = read_domain(domain_text)
        binding = None
        if binding_text:
            # Its schema takes longer to import than a formal problem takes to plan.
            from clamp_planner.binding.schema import read_binding

            binding = read_binding(binding_text, domain)
        reader = GoalReader(domain, _wording(binding) if binding else {}, self._reader)
        return ConstrainedPlanner(domain, binding, reader, self._writer, self._decoding)

    def from_file(self, domain_file: Path, for_scenes: bool = False) -> ConstrainedPlanner:
        """With the binding file beside the domain, if there is one."""
        domain_text = read_pddl(domain_file)
        binding_file = binding_beside(domain_file)
        if for_scenes and binding_file is None:
            raise InputError(
                f"To plan from a camera, write the binding file {domain_file.with_suffix('.yaml')}. "
                f"{BUNDLED_DOMAIN.with_suffix('.yaml')} is an example."
            )
        return self.from_text(domain_text, read_source(binding_file) if binding_file else None)


def build_planner(
    models: Models,
    domain_file: Path = BUNDLED_DOMAIN,
    decoding: Decoding | None = None,
    for_scenes: bool = False,
) -> ConstrainedPlanner:
    """Make a planner for a PDDL domain, with the binding file beside it if there is one.

    No model is loaded until one is needed. With `for_scenes`, a missing binding file is an `InputError`.
    """
    return PlannerFactory(models, decoding).from_file(domain_file, for_scenes)


def build_model(name: str, device: str = "auto") -> LanguageModel | None:
    """From a Hugging Face name, a folder, a server's address, or `none`."""
    if is_server(name):
        from clamp_planner.models.served import ServedModel

        return ServedModel(name)
    if name.lower() == NO_MODEL:
        return None
    from clamp_planner.models.huggingface import HuggingFaceModel

    return HuggingFaceModel(name, device)


def build_reader(name: str, device: str = "auto") -> ReadingModel | None:
    """From the same, where the server may be any that has OpenAI's chat API."""
    if is_server(name):
        from clamp_planner.models.chat_reader import ChatReader

        return ChatReader(name)
    if name.lower() == NO_MODEL:
        return None
    from clamp_planner.models.huggingface import HuggingFaceModel
    from clamp_planner.models.reading import LocalReader

    return LocalReader(HuggingFaceModel(name, device))


def build_guide(name: str) -> GuideChoice:
    """From `count`, `none`, or the path of a trained guide."""
    if name.lower() in ("count", "none"):
        return "count" if name.lower() == "count" else "none"
    from clamp_planner.guide.file import read_guide

    return read_guide(Path(name).expanduser())


def _wording(binding: Binding) -> dict[Sense, list[str]]:
    """How a predicate is perceived also says what it means, whatever its name."""
    from clamp_planner.binding.observations import OBSERVATIONS

    wording: dict[Sense, list[str]] = defaultdict(list)
    for predicate, source in binding.predicates.items():
        observed = (OBSERVATIONS[name].wording for name in source.perceived)
        wording[Sense(predicate, source.reversed)] += filter(None, observed)
    for predicate, phrases in binding.wording.items():
        is_reversed = predicate in binding.predicates and binding.predicates[predicate].reversed
        wording[Sense(predicate, is_reversed)] += phrases
    return wording
