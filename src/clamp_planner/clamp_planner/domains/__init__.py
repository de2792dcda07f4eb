"""The action model that comes with CLAMP."""

from pathlib import Path

BUNDLED_DOMAIN = Path(__file__).parent / "tabletop.pddl"
