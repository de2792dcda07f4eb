"""Prints the CPU seconds of a look at each frame folder in turn, by one perceiver, as a JSON list.

It is run as a script, so that it can time another checkout's packages too.
"""

import json
import sys
import time
from pathlib import Path

from clamp_core.config import Models
from clamp_core.frame import Frame
from perception_bridge.build import build_detector, build_perceiver
from perception_bridge.sources.folder import FolderSource


class Frames:
    def __init__(self, folders: list[str]) -> None:
        self._frames = iter([FolderSource(Path(folder)).read() for folder in folders])

    def read(self) -> Frame:
        return next(self._frames)

    def peek(self) -> None:
        return None


def main(folders: list[str]) -> None:
    detector = build_detector(Models())
    detector.load()
    perceiver = build_perceiver(Frames(folders), Models(), detector=detector)
    seconds = []
    for _ in folders:
        start = time.process_time()
        perceiver.perceive(["bowl", "red mug"])
        seconds.append(time.process_time() - start)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1:])
