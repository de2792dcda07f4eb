"""From configuration to a planner."""

from collections import defaultdict
from pathlib import Path

from clamp_core.config import NO_MODEL, Models
from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.reader import GoalReader
from clamp_planner.goal.vocabulary import Sense
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.domain import read_domain
from clamp_planner.planner import ConstrainedPlanner, Decoding
from clamp_planner.task.binding import Binding, binding_beside, read_binding

BUNDLED_DOMAIN = Path(__file__).parent / "domains" / "tabletop.pddl"

_WORDS_FOR = {"on": "on", "in": "in", "in-region": "in", "on-table": "on the table", "held": "hold"}


def build_planner(
    models: Models,
    domain_file: Path = BUNDLED_DOMAIN,
    decoding: Decoding | None = None,
    for_scenes: bool = False,
) -> ConstrainedPlanner:
    """Reads the domain, and the binding file beside it if there is one. Loads no model yet."""
    domain = read_domain(read_source(domain_file))
    binding_file = binding_beside(domain_file)
    if for_scenes and binding_file is None:
        raise InputError(
            f"To plan from a camera, write the binding file {domain_file.with_suffix('.yaml')}. "
            f"{BUNDLED_DOMAIN.with_suffix('.yaml')} is an example."
        )
    binding = read_binding(binding_file, domain) if binding_file else None
    reader_model = _language_model(models.reader, models.device)
    reader = GoalReader(
        domain, _wording(binding) if binding else {}, Judge(reader_model) if reader_model else None
    )
    return ConstrainedPlanner(
        domain, binding, reader, _language_model(models.planner, models.device), decoding or Decoding()
    )


def _language_model(name: str, device: str) -> LanguageModel | None:
    return None if name.lower() == NO_MODEL else HuggingFaceModel(name, device)


def _wording(binding: Binding) -> dict[Sense, list[str]]:
    """How a predicate is perceived also says what it means, whatever its name."""
    wording: dict[Sense, list[str]] = defaultdict(list)
    for predicate, source in binding.predicates.items():
        wording[Sense(predicate, source.reversed)] += [
            _WORDS_FOR[kind] for kind in source.perceived if kind in _WORDS_FOR
        ]
    for predicate, phrases in binding.wording.items():
        wording[
            Sense(predicate, predicate in binding.predicates and binding.predicates[predicate].reversed)
        ] += phrases
    return wording
