"""Where SAM is prompted: a few times on each patch of surface that depth shows."""

from collections.abc import Iterator

import numpy as np

from clamp_core.arrays import Mask
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.sam import Prompt
from perception_bridge.masks import area, box_of, distance_to, inset_of, opened, pieces_of, widened

# Metres.
_SMALLEST_PATCH = 0.012
_POINT_SPACING = 0.045
_LEAST_INSET = 0.004
_NECK = 0.016
_LOWEST_STACK = 0.05
_SLENDER = 1.4
_MOST_POINTS = 12
_COLOR_SPACING = 45


def prompt_for(mask: Mask) -> Prompt:
    """Asks for the thing that fills the mask. From a point alone, SAM would rather outline a logo."""
    row, column = np.unravel_index(inset_of(mask).argmax(), mask.shape)
    return Prompt([(int(row), int(column))], box_of(mask))


def prompts_by_depth(canvas: Canvas) -> Iterator[Prompt]:
    """Yields boxes for the things that depth sets apart, and then points for those that it does not."""
    region = canvas.foreground
    fewest = canvas.pixels(_SMALLEST_PATCH) ** 2
    patches = pieces_of(opened(region & ~canvas.seams, 2), fewest)
    for patch in patches:
        yield prompt_for(patch)
        yield from map(prompt_for, _lobes_of(patch, canvas))
        yield from map(prompt_for, _tiers_of(patch, canvas))
    for lump in pieces_of(widened(region, 1), fewest):
        if all(area(patch & lump) < 0.7 * area(lump & region) for patch in patches):
            yield prompt_for(lump)
    for patch in patches:
        for pixel in _spread_over(patch, canvas):
            yield Prompt([pixel])


def _lobes_of(patch: Mask, canvas: Canvas) -> list[Mask]:
    """Noise leaves gaps in a seam, through which two things make one patch. This cuts it at such necks."""
    insets = inset_of(patch & ~canvas.folds)
    cores = pieces_of(insets > canvas.pixels(_NECK / 2), canvas.pixels(_SMALLEST_PATCH) ** 2)
    if len(cores) < 2:
        return []
    nearest = np.argmin([distance_to(core) for core in cores], axis=0)
    return [pieces_of(patch & (nearest == index), 0)[0] for index in range(len(cores))]


def _tiers_of(patch: Mask, canvas: Canvas) -> list[Mask]:
    """Depth shows a stack of two blocks as one column. This cuts a patch of that build at half its height."""
    measured = patch & np.isfinite(canvas.relief)
    if not measured.any():
        return []
    top = float(np.percentile(canvas.relief[measured], 97))
    width = 2 * inset_of(patch).max() / canvas.pixels_per_metre
    if top < max(_LOWEST_STACK, _SLENDER * width):
        return []
    is_upper = canvas.relief > top / 2
    halves = (opened(measured & half, 3) for half in (is_upper, ~is_upper))
    return [half for half in halves if half.any()]


def _spread_over(patch: Mask, canvas: Canvas) -> Iterator[tuple[int, int]]:
    """Yields pixels well inside the patch, each as unlike the earlier ones as can be in place and colour."""
    insets = inset_of(patch)
    rows, columns = np.nonzero(insets >= min(canvas.pixels(_LEAST_INSET), insets.max()))
    places = np.column_stack([rows, columns]) / canvas.pixels(_POINT_SPACING)
    features = np.hstack([places, canvas.soft_lab[rows, columns] / _COLOR_SPACING])
    novelty = np.full(len(rows), np.inf)
    index = int(insets[rows, columns].argmax())
    for _ in range(_MOST_POINTS):
        yield int(rows[index]), int(columns[index])
        novelty = np.minimum(novelty, np.linalg.norm(features - features[index], axis=1))
        if novelty.max() < 1.5:
            return
        # The most novel pixel of all is at the rim, where SAM is unsure what is meant.
        index = int(np.where(novelty > 0.75 * novelty.max(), insets[rows, columns], 0).argmax())
