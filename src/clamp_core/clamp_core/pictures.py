"""Reading users' image files, and writing our own."""

import io
from pathlib import Path
from typing import Any

from PIL import Image

from clamp_core.errors import InputError
from clamp_core.files import write_bytes

MAX_PIXELS = 4096 * 2304


def read_picture(path: Path) -> Image.Image:
    """Reads the whole image. Raises `InputError` if it is unreadable or over `MAX_PIXELS`."""
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{path} is over the limit of {MAX_PIXELS} pixels. Scale the frame down.")
            return image.copy()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {error}. Save it again.") from error


def write_picture(path: Path, image: Image.Image, **options: Any) -> None:
    """Writes it whole or not at all, in the format of the suffix. `options` go to Pillow's `save`."""
    kind = Image.registered_extensions().get(path.suffix.lower())
    if kind not in Image.SAVE:
        raise InputError(f"{path} names no format of picture. End it with .png or .jpg.")
    # Given a file, Pillow does not notice when a full disk cuts its last write short.
    encoded = io.BytesIO()
    image.save(encoded, kind, **options)
    write_bytes(path, encoded.getvalue())
