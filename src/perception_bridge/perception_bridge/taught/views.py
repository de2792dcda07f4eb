"""Takes a view of a thing that is to be taught."""

from clamp_core.errors import RefusalError
from perception_bridge.naming.appearance import Appearance
from perception_bridge.perceiver import CameraPerceiver
from perception_bridge.taught.file import View

_LARGEST = 0.6
"""Metres."""


def take_view(perceiver: CameraPerceiver, matcher: str, pixel: tuple[int, int] | None = None) -> View:
    """Looks once, for the thing at the pixel's x and y, or else the only one. Raises `RefusalError`."""
    entities = perceiver.perceive().entities
    things = [entity for entity in entities if entity.name in perceiver.tracks]
    if not things:
        raise RefusalError("Nothing is seen on the table. Put the thing in the middle of the picture.")
    listed = ", ".join(f"{thing.name} in the box {thing.box}" for thing in things)
    if pixel:
        x, y = pixel
        numbers = perceiver.numbered_masks()
        number = int(numbers[y, x]) if y < numbers.shape[0] and x < numbers.shape[1] else 0
        things = [thing for thing in things if number and thing is entities[number - 1]]
        if not things:
            raise RefusalError(f"No thing is at the pixel {x} {y}. Give one on the thing. I see {listed}.")
    if len(things) > 1:
        raise RefusalError(f"Several things are seen: {listed}. Show it alone, or give --pixel X Y.")
    [thing] = things
    if thing.clipped:
        raise RefusalError("The thing reaches the border of the picture. Show all of it.")
    if max(thing.extent) > _LARGEST:
        raise RefusalError(f"The thing seems over {_LARGEST} m long. Check the unit of depth.")
    track = perceiver.tracks[thing.name]
    # The track's own description and colour are those of its first look, so each view needs a new perceiver.
    picture = track.description.picture if isinstance(track.description, Appearance) else None
    return View.of(thing.points, track.rgb, matcher, picture)
