"""The points in Molmo's text, as fractions of the image's width and height."""

import re

from clamp_core.errors import SetupError

ImagePoint = tuple[float, float]

_TAG = re.compile(r'<points?\b((?:[^<>"]|"[^"]*")*)>')
_MOLMO_1 = re.compile(r'\bx(\d*)="\s*(\d+(?:\.\d+)?)\s*"\s+y\1="\s*(\d+(?:\.\d+)?)\s*"')
_MOLMO_2 = re.compile(r'\bcoords="([^"]*)"')


def points_in(text: str) -> list[ImagePoint]:
    """Returns the points that lie within the image. Raises `SetupError` if they are not written as text."""
    points: list[ImagePoint] = []
    for attributes in _TAG.findall(text):
        # Molmo 1 writes `x="61.5" y="40.4"`, of 100.
        points += [(float(x) / 100, float(y) / 100) for _, x, y in _MOLMO_1.findall(attributes)]
        for coordinates in _MOLMO_2.findall(attributes):
            points += _molmo_2_points(coordinates)
    return [point for point in points if max(point) <= 1]


def _molmo_2_points(coordinates: str) -> list[ImagePoint]:
    """Molmo2 writes the image's number, and then each point's id, x and y, of 1000."""
    first_image = re.split(r"[\t;:]", coordinates)[0]
    numbers = first_image.split()
    are_numbers = all(number.isdecimal() and len(number) < 6 for number in numbers)
    if not are_numbers or len(numbers) % 3 != 1:
        raise SetupError(
            "The pointer's reply has no coordinates that can be read as text. MolmoPoint and Molmo3 "
            "point with special tokens: serve Molmo or Molmo2, or run Molmo3 on this machine."
        )
    return [(int(x) / 1000, int(y) / 1000) for x, y in zip(numbers[2::3], numbers[3::3], strict=True)]
