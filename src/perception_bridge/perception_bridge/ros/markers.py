"""A scene as RViz markers: a box and a name for each entity."""

from typing import Any

from PIL.ImageColor import getrgb
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

_TEXT_HEIGHT = 0.025


def scene_markers(scene: Any) -> Any:
    """Returns the `MarkerArray` for an `EntitySet`. It replaces all earlier markers."""
    markers = [Marker(header=scene.header, action=Marker.DELETEALL)]
    for index, entity in enumerate(scene.entities):
        markers += [_box(scene.header, index, entity), _name(scene.header, index, entity)]
    return MarkerArray(markers=markers)


def _box(header: Any, index: int, entity: Any) -> Any:
    red, green, blue = (channel / 255 for channel in getrgb(entity.color)[:3])
    box = Marker(header=header, ns="boxes", id=index, type=Marker.CUBE, pose=entity.pose, scale=entity.extent)
    box.color = ColorRGBA(r=red, g=green, b=blue, a=0.6)
    return box


def _name(header: Any, index: int, entity: Any) -> Any:
    center = entity.pose.position
    name = Marker(header=header, ns="names", id=index, type=Marker.TEXT_VIEW_FACING, text=entity.name)
    name.pose.position.x = center.x
    name.pose.position.y = center.y
    name.pose.position.z = center.z + entity.extent.z / 2 + _TEXT_HEIGHT
    name.scale.z = _TEXT_HEIGHT
    name.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
    return name
