"""Finds where the camera is, from TF and a calibration file."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from clamp_core.arrays import Floats
from clamp_core.errors import CameraError, suggest
from clamp_core.frame import BASE_FRAME, TABLE_FRAME, Frame
from clamp_core.transforms import Route, TransformTree, pose_difference, poses_agree
from perception_bridge.camera_pose.calibration import Calibration, names_a_base, read_calibration

_BASE_OPTION = "--base-frame, or the node's base_frame"
_USUAL_BASE = "base_link"


@dataclass(frozen=True, eq=False)
class CameraLocation:
    pose: Floats | None
    """From the camera's optical frame to `base_frame`, if known."""
    base_frame: str
    origin: str
    """Where the pose came from, for errors."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mounting:
    """How to find where the camera is."""

    base_frame: str = BASE_FRAME
    calibration: Calibration | None = None
    required: bool = False
    """The pose must be in `base_frame`. If not, a calibration's own base will do, and else the table."""
    strict: bool = False
    """An arm may move by the pose, so poses that contradict each other are refused."""
    calibration_name: str = "the calibration"

    @staticmethod
    def of(base_frame: str, calibration: Path | None, required: bool, strict: bool = False) -> "Mounting":
        """Reads the calibration file, if one is given. Raises `InputError` if it cannot be read."""
        known = read_calibration(calibration) if calibration else None
        return Mounting(base_frame.lstrip("/"), known, required, strict, str(calibration or ""))

    def place(self, frame: Frame, name: str) -> Frame:
        """Returns the frame with the calibration's pose. Raises `CameraError` if a required pose is missing.

        It is for a frame that comes with no TF, from the folder or the recording of that name.
        """
        if self.calibration:
            # Nothing says what these images' frame is called, so any colour optical frame is taken for it.
            child = self.calibration.child_frame
            camera = child if _is_color_optical(child) else frame.optical_frame
            found = self._calibrated(self.calibration, TransformTree(), camera, frame.stamp)
            return replace(
                frame, camera_pose=found.pose, base_frame=found.base_frame, pose_origin=found.origin
            )
        if self.required and frame.scene_frame != self.base_frame:
            raise CameraError(
                f"{name} gives positions in '{frame.scene_frame}', and has no pose in '{self.base_frame}'. "
                "Give a calibration file, or leave out --base-frame."
            )
        return frame

    def locate(self, tree: TransformTree, camera: str, stamp: int) -> CameraLocation:
        """Returns where the optical frame `camera` was at `stamp`, in nanoseconds.

        Raises `CameraError` if a required pose is missing, or if poses contradict each other.
        """
        if self.calibration:
            return self._calibrated(self.calibration, tree, camera, stamp)
        if tree.connects(self.base_frame, camera):
            pose, warnings = self._looked_up(tree, self.base_frame, camera, stamp)
            return CameraLocation(pose, self.base_frame, "TF", warnings)
        if self.required:
            raise CameraError(self._why_unconnected(tree, camera))
        return CameraLocation(None, self.base_frame, "TF", self._other_bases(tree, camera))

    def _calibrated(self, known: Calibration, tree: TransformTree, camera: str, stamp: int) -> CameraLocation:
        """The camera's own frames, and the robot's, may continue the calibration at either end."""
        if not tree.connects(known.child_frame, camera):
            raise CameraError(
                f"{self.calibration_name} gives the pose of '{known.child_frame}', but the images are in "
                f"'{camera}', and there is no transform between the two. Supply the camera driver's "
                f"/tf_static, or calibrate '{camera}' itself."
            )
        base = self._base_for(known.parent_frame, tree)
        to_base, warnings = self._looked_up(tree, base, known.parent_frame, stamp)
        pose = to_base @ known.pose @ within_camera(tree, known.child_frame, camera, stamp)
        return CameraLocation(pose, base, self.calibration_name, warnings)

    def _base_for(self, parent: str, tree: TransformTree) -> str:
        bases = [self.base_frame] if self.required else [self.base_frame, _USUAL_BASE]
        for base in bases:
            if tree.connects(base, parent):
                return base
        if names_a_base(parent) and not self.required:
            return parent
        raise CameraError(
            f"{self.calibration_name} gives the camera's pose in '{parent}', and there is no transform from "
            f"that to '{self.base_frame}'. If '{parent}' is the robot's base, name it with {_BASE_OPTION}. "
            "A camera on the wrist needs the arm's /tf."
        )

    def _looked_up(
        self, tree: TransformTree, target: str, source: str, stamp: int
    ) -> tuple[Floats, tuple[str, ...]]:
        """A hand-eye calibration is a shortcut beside the nominal mount, so the fewest links win."""
        best, *others = sorted(tree.routes(target, source, stamp), key=lambda route: len(route.parents))
        rivals = [route for route in others if not poses_agree(route.pose, best.pose)]
        conflict = _two_parents(tree, best)
        if not rivals:
            warnings = (f"{conflict}. {_which_is_used(tree, best)}",) if conflict else ()
            return best.pose, warnings
        conflict = conflict or f"TF gives two poses for a link between '{target}' and '{source}'"
        as_short = [route for route in rivals if len(route.parents) == len(best.parents)]
        tied = any(route.parents != best.parents for route in as_short)
        if self.strict or tied:
            metres, radians = pose_difference(best.pose, rivals[0].pose)
            raise CameraError(
                f"{conflict}. They differ by {1000 * metres:.0f} mm and {math.degrees(radians):.1f} degrees. "
                "Stop one publisher and start again, or give the right pose in a calibration file."
            )
        return best.pose, (f"{conflict}, and they disagree. {_which_is_used(tree, best)}",)

    def _why_unconnected(self, tree: TransformTree, camera: str) -> str:
        cause = f"/tf and /tf_static do not connect '{self.base_frame}' to the camera's frame '{camera}'."
        ancestors = tree.ancestors_of(camera)
        if ancestors and self.base_frame not in tree.frames:
            return (
                f"{cause} {suggest(self.base_frame, ancestors)} Name the robot's base with {_BASE_OPTION}, "
                "or give a calibration file."
            )
        return f"{cause} Publish that transform, or give a calibration file."

    def _other_bases(self, tree: TransformTree, camera: str) -> tuple[str, ...]:
        bases = [name for name in tree.ancestors_of(camera) if names_a_base(name)]
        if not bases:
            return ()
        return (
            f"The camera is not connected to '{self.base_frame}', so positions are in the frame "
            f"'{TABLE_FRAME}'. For positions in '{bases[0]}', name it with {_BASE_OPTION}.",
        )


def within_camera(tree: TransformTree, target: str, source: str, stamp: int) -> Floats:
    """Returns the 4x4 transform between two frames of one camera.

    It takes the shortest way, since a second one, round by the robot, is longer than the driver's.
    """
    return min(tree.routes(target, source, stamp), key=lambda route: round(route.length, 2)).pose


def _is_color_optical(name: str) -> bool:
    return "optical" in name and not any(word in name for word in ("depth", "infra"))


def _two_parents(tree: TransformTree, route: Route) -> str | None:
    """Describes the first frame on the route that has two parents, if one has."""
    for child in route.parents:
        first, *others = sorted(tree.parents_of(child))
        if others:
            return f"In TF, '{child}' has two parents, '{first}' and '{others[0]}'"
    return None


def _which_is_used(tree: TransformTree, route: Route) -> str:
    doubled = [parent for child, parent in route.parents.items() if len(tree.parents_of(child)) > 1]
    used = f"The transform from '{doubled[0]}'" if doubled else "The later one"
    return f"{used} is used. Publish only one, or give a calibration file."
