"""Which model serves each stage."""

from dataclasses import dataclass

NO_MODEL = "none"


@dataclass(frozen=True)
class Models:
    """Hub names or local folders. The defaults are the `cpu` profile."""

    segmenter: str = "facebook/sam2.1-hiera-tiny"
    namer: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    reader: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    planner: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    device: str = "auto"
    """A torch device, or `auto` for a GPU if there is one."""
