"""Pictures as a captioned GIF."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

_LAST_PICTURE_MILLISECONDS = 1500
_FONT_SIZE = 16
_LINE_HEIGHT = 20
_MARGIN = 8
_CHARACTER_WIDTH = 8.2
_MOST_LINES = 2


def captioned(picture: Image.Image, *captions: str) -> Image.Image:
    """Adds a band under the picture. Its height depends only on how many captions there are."""
    height = picture.height + _MOST_LINES * _LINE_HEIGHT * len(captions) + _MARGIN
    framed = Image.new("RGB", (picture.width, height), "white")
    framed.paste(picture)
    columns = int((picture.width - 2 * _MARGIN) / _CHARACTER_WIDTH)
    lines = [line for text in captions for line in textwrap.wrap(text, columns, max_lines=_MOST_LINES)]
    font = ImageFont.load_default(_FONT_SIZE)
    for number, line in enumerate(lines):
        corner = _MARGIN, picture.height + _MARGIN / 2 + number * _LINE_HEIGHT
        ImageDraw.Draw(framed).text(corner, line, fill="black", font=font)
    return framed


def save_gif(pictures: Sequence[Image.Image], path: Path, seconds_a_picture: float) -> None:
    # One palette for all pictures lets the GIF store only what changes.
    palette = pictures[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    milliseconds = [1000 * seconds_a_picture] * len(rest) + [_LAST_PICTURE_MILLISECONDS]
    # Pillow takes a list only for more than one picture.
    duration = milliseconds if rest else _LAST_PICTURE_MILLISECONDS
    first.save(path, save_all=True, append_images=rest, duration=duration, loop=0)
