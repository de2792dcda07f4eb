"""What the detectors that work from the table have in common."""

from abc import ABC, abstractmethod

from clamp_core.cell.workspace import Workspace
from clamp_core.frame import Frame
from clamp_core.protocols import Detection
from perception_bridge.geometry.table import Tabletop, find_tabletop


class TabletopDetector(ABC):
    """A `Detector` that needs the table. A caller that has found the table passes it to `find_on`."""

    def __init__(self, workspace: Workspace | None) -> None:
        self._workspace = workspace

    def find(self, frame: Frame) -> list[Detection]:
        """Finds the table, and then the objects on it. Raises `RefusalError` as `find_tabletop` does."""
        return self.find_on(frame, find_tabletop(frame, self._workspace))

    @abstractmethod
    def find_on(self, frame: Frame, tabletop: Tabletop) -> list[Detection]:
        """Returns one detection for each object on the frame's table. Their masks do not overlap."""
