"""Scores perception on labelled frame folders. Prints a Markdown table.

A frame's objects and phrases are in `labels/NAME.json` here, or else in its own `truth.json`.
Its masks, if it has any, are in its `truth.png`.
"""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.frames.tally import Tally
from benchmarks.markdown import print_table
from clamp_core.arrays import Pixels
from clamp_core.config import Models
from clamp_core.errors import RefusalError
from clamp_core.scene import Scene
from perception_bridge.build import build_perceiver
from perception_bridge.sources.folder import FolderSource


def look_at(folder: Path, phrases: list[str]) -> tuple[Scene, Pixels]:
    """A frame that is refused counts as one in which nothing was found."""
    source = FolderSource(folder)
    perceiver = build_perceiver(source, Models())
    try:
        return perceiver.perceive(phrases), perceiver.numbered_masks()
    except RefusalError as error:
        print(f"{folder.name}: {error}", file=sys.stderr)
        return Scene((), ()), np.zeros(source.read().depth.shape, np.uint8)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path, nargs="+", metavar="FRAME")
    tally = Tally()
    for folder in parser.parse_args().frames:
        own_labels = Path(__file__).parent / "labels" / f"{folder.name}.json"
        label_file = own_labels if own_labels.exists() else folder / "truth.json"
        mask_file = folder / "truth.png"
        labels = json.loads(label_file.read_bytes()) if label_file.exists() else {}
        if "objects" not in labels and not mask_file.exists():
            continue
        scene, numbers = look_at(folder, [*labels.get("phrases", ()), *labels.get("absent", ())])
        if "objects" in labels:
            tally.add_objects(labels, scene, numbers)
        if mask_file.exists():
            tally.add_masks(np.array(Image.open(mask_file)), numbers)
    print_table(tally.rows())


if __name__ == "__main__":
    main()
