"""The action model that comes with CLAMP."""

from pathlib import Path

BUNDLED_DOMAIN = Path(__file__).parent / "tabletop.pddl"


def binding_beside(domain_file: Path) -> Path | None:
    """The YAML file that has the domain file's name and folder, or None if there is none."""
    for suffix in (".yaml", ".yml"):
        path = domain_file.with_suffix(suffix)
        if path.exists():
            return path
    return None
