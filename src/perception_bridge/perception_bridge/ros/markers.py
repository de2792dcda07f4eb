"""A scene as RViz markers: a box and a name for each entity."""

from typing import Any

from PIL.ImageColor import getrgb
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

_TEXT_HEIGHT = 0.025


def scene_markers(scene: Any) -> Any:
    markers = [Marker(header=scene.header, action=Marker.DELETEALL)]
    for index, entity in enumerate(scene.entities):
        red, green, blue = (channel / 255 for channel in getrgb(entity.color)[:3])
        box = Marker(
            header=scene.header, ns="boxes", id=index, type=Marker.CUBE, pose=entity.pose, scale=entity.extent
        )
        box.color = ColorRGBA(r=red, g=green, b=blue, a=0.6)
        name = Marker(
            header=scene.header, ns="names", id=index, type=Marker.TEXT_VIEW_FACING, text=entity.name
        )
        center, above = entity.pose.position, name.pose.position
        above.x, above.y, above.z = center.x, center.y, center.z + entity.extent.z / 2 + _TEXT_HEIGHT
        name.scale.z, name.color = _TEXT_HEIGHT, ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
        markers += [box, name]
    return MarkerArray(markers=markers)
