"""Reading users' image files."""

from pathlib import Path

from PIL import Image

from clamp_core.errors import InputError

MAX_PIXELS = 4096 * 2304


def read_picture(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{path} is over the limit of {MAX_PIXELS} pixels. Scale the frame down.")
            return image.copy()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {error}. Save it again.") from error
