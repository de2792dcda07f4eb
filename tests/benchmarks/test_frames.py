import numpy as np

from benchmarks.frames.tally import Tally
from tests.support import entity, scene_of


def results(tally):
    return {check: result for check, result, _ in list(tally.rows())[1:]}


def test_a_split_thing_loses_overlap_and_unlabelled_pixels_count_for_nothing():
    tally = Tally()
    tally.add_masks(np.array([[1, 1, 1, 1, 2, 2, 0, 255]]), np.array([[1, 1, 2, 2, 3, 3, 0, 3]]))
    assert results(tally) == {"Overlap F": "66.7%", "Objects with F ≥ 0.75": "50.0%"}


def test_phrases_and_fragments_are_counted():
    objects = {name: {"at": [x, 0], "container": False} for x, name in enumerate(["apple", "pear"])}
    labels = {"objects": objects, "phrases": {"apple": "apple", "pear": "pear"}, "absent": ["fig"]}
    scene = scene_of(entity("red_apple", phrases=("apple", "pear")), entity("green_pear"), entity("red_bit"))
    tally = Tally()
    tally.add_objects(labels, scene, np.array([[1, 2, 3]]))
    assert list(results(tally).values())[:5] == ["50.0%", "50.0%", "100.0%", "100.0%", "33.3%"]
