"""A scene as `vision_msgs` has it. This module needs that package."""

from typing import Any

from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray, ObjectHypothesisWithPose

from clamp_core.ros.qos import LATCHED


class Detections:
    def __init__(self, node: Any) -> None:
        self._publisher = node.create_publisher(Detection3DArray, "perception/detections", LATCHED)

    def show(self, scene: Any) -> None:
        """`scene` is an `EntitySet`."""
        detections = [_detection(entity, scene.header) for entity in scene.entities]
        self._publisher.publish(Detection3DArray(header=scene.header, detections=detections))


def _detection(entity: Any, header: Any) -> Any:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id = entity.label
    # There is no calibrated score, and a zero would be filtered out.
    result.hypothesis.score = 1.0
    result.pose.pose = entity.pose
    box = BoundingBox3D(center=entity.pose, size=entity.extent)
    return Detection3D(header=header, id=entity.name, bbox=box, results=[result])
