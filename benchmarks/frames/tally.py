"""Counts how well scenes agree with their frames' labels."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import mean
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from clamp_core.arrays import Pixels
from clamp_core.scene import Scene

_UNLABELLED = 255
_GOOD_OVERLAP = 0.75


class Tally:
    """`numbers` is an image in which the value n marks a scene's nth entity, and 0 none."""

    def __init__(self) -> None:
        self._cases: dict[str, list[bool]] = defaultdict(list)
        self._frame_scores: dict[str, list[float]] = defaultdict(list)

    def add_objects(self, labels: dict[str, Any], scene: Scene, numbers: Pixels) -> None:
        """An object's entity is the one under its labelled pixel, unless another object's is on it too."""
        objects = labels["objects"]
        under = {key: int(numbers[thing["at"][1], thing["at"][0]]) for key, thing in objects.items()}
        hits = np.bincount(list(under.values()), minlength=len(scene.entities) + 1)
        own = {key: scene.entities[n - 1] for key, n in under.items() if n > 0 and hits[n] == 1}

        for phrase, key in labels["phrases"].items():
            marked = [entity for entity in scene.entities if phrase in entity.phrases]
            is_found = key in own and own[key] in marked
            self._cases["A present phrase marks exactly its entity"].append(is_found and len(marked) == 1)
            self._cases["It marks only wrong ones"].append(bool(marked) and not is_found)
        for phrase in labels["absent"]:
            is_marked = any(phrase in entity.phrases for entity in scene.entities)
            self._cases["An absent phrase marks nothing"].append(not is_marked)
        self._cases["An object has its own entity"] += [key in own for key in objects]
        self._cases["An entity is a fragment or background"] += (hits[1:] == 0).tolist()
        for key, entity in own.items():
            check = "A cup or a bowl" if objects[key]["container"] else "Something else"
            self._cases[f"{check} is a container"].append(entity.kind == "container")

    def add_masks(self, truth: Pixels, numbers: Pixels) -> None:
        """The measures of Xie et al. (2020), over the labelled pixels."""
        labelled = truth != _UNLABELLED
        counts = np.zeros((int(truth[labelled].max()) + 1, int(numbers.max()) + 1))
        np.add.at(counts, (truth[labelled], numbers[labelled]), 1)
        true_areas = counts.sum(axis=1)[1:]
        seen_areas = counts.sum(axis=0)[1:]
        shared = counts[1:, 1:]
        overlaps = 2 * shared / np.maximum(true_areas[:, None] + seen_areas, 1)
        pairs = linear_sum_assignment(overlaps, maximize=True)
        overlap = 2 * shared[pairs].sum() / (true_areas.sum() + seen_areas.sum())
        good = np.count_nonzero(overlaps[pairs] >= _GOOD_OVERLAP) / np.count_nonzero(true_areas)
        self._frame_scores["Overlap F"].append(overlap)
        self._frame_scores[f"Objects with F ≥ {_GOOD_OVERLAP}"].append(good)

    def rows(self) -> Iterator[list[str]]:
        yield ["Check", "Result", "Of"]
        for check, cases in self._cases.items():
            yield [check, f"{mean(cases):.1%}", str(len(cases))]
        for measure, scores in self._frame_scores.items():
            yield [measure, f"{mean(scores):.1%}", f"{len(scores)} frames"]
