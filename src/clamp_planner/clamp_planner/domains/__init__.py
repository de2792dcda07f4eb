"""The action model that comes with CLAMP."""

from pathlib import Path

BUNDLED_DOMAIN = Path(__file__).parent / "tabletop.pddl"


def binding_beside(domain_file: Path) -> Path | None:
    return next(
        (path for suffix in (".yaml", ".yml") if (path := domain_file.with_suffix(suffix)).exists()), None
    )
