"""A TF frame for each entity."""

from typing import Any

from geometry_msgs.msg import Transform, TransformStamped, Vector3
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from clamp_core.ros.geometry import values_of, xyz

_PERIOD = 0.1


class EntityFrames:
    """They are sent again and again, so that TF can chain them with the arm's, and forgets those that go."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._publisher = node.create_publisher(TFMessage, "/tf", 10)
        self._transforms: list[Any] = []
        node.create_timer(_PERIOD, self._publish, clock=node.wall_clock)

    def show(self, scene: Any, prefix: str) -> None:
        """`scene` is an `EntitySet`."""
        self._transforms = [
            TransformStamped(
                header=Header(frame_id=scene.header.frame_id),
                child_frame_id=prefix + entity.name,
                transform=Transform(
                    translation=xyz(Vector3, values_of(entity.pose.position)),
                    rotation=entity.pose.orientation,
                ),
            )
            for entity in scene.entities
        ]

    def _publish(self) -> None:
        transforms = self._transforms
        if transforms and self._node.jobs.accepting:
            stamp = self._node.get_clock().now().to_msg()
            for transform in transforms:
                transform.header.stamp = stamp
            self._publisher.publish(TFMessage(transforms=transforms))
