"""The points in Molmo's text, as fractions of the image's width and height."""

import re

from clamp_core.errors import SetupError

ImagePoint = tuple[float, float]

_TAG = re.compile(r'<points?\b((?:[^<>"]|"[^"]*")*)>')
_MOLMO_1 = re.compile(r'\bx(\d*)="\s*(\d+(?:\.\d+)?)\s*"\s+y\1="\s*(\d+(?:\.\d+)?)\s*"')
_MOLMO_2 = re.compile(r'\bcoords="([^"]*)"')


def points_in(text: str) -> list[ImagePoint]:
    """Molmo 1 writes `x="61.5" y="40.4"` of 100. Molmo2 writes the image's number, then id, x, y of 1000."""
    points: list[ImagePoint] = []
    for attributes in _TAG.findall(text):
        points += [(float(x) / 100, float(y) / 100) for _, x, y in _MOLMO_1.findall(attributes)]
        for coordinates in _MOLMO_2.findall(attributes):
            numbers = re.split(r"[\t;:]", coordinates)[0].split()
            if not all(number.isdecimal() and len(number) < 6 for number in numbers) or len(numbers) % 3 != 1:
                raise SetupError(
                    "The pointer's reply has no coordinates that can be read as text. MolmoPoint and Molmo3 "
                    "point with special tokens: serve Molmo or Molmo2, or run Molmo3 on this machine."
                )
            points += [
                (int(x) / 1000, int(y) / 1000) for x, y in zip(numbers[2::3], numbers[3::3], strict=True)
            ]
    return [point for point in points if max(point) <= 1]
