import numpy as np
from scipy.spatial.transform import Rotation

from clamp_executor.motion.obstacle_boxes import obstacles_for


def is_covered(points, boxes):
    low, high = (np.array([getattr(box, corner) for box in boxes]) for corner in ("low", "high"))
    return ((points[:, None] >= low - 1e-9) & (points[:, None] <= high + 1e-9)).all(axis=2).any(axis=1)


def test_a_box_is_covered_however_it_is_turned():
    rng = np.random.default_rng(0)
    for turn in Rotation.random(20, random_state=0).as_matrix():
        pose = np.block([[turn, np.array([[0.3], [0], [0.7]])], [np.array([0, 0, 0, 1])]])
        size = rng.uniform(0.01, 0.7, 3)
        points = rng.uniform(-size / 2, size / 2, (200, 3)) @ turn.T + pose[:3, 3]
        assert is_covered(points, list(obstacles_for("thing", pose, size, 0))).all()


def test_a_slanting_wall_leaves_the_room_beside_it_free():
    pose = np.eye(4)
    pose[:3] = np.column_stack([Rotation.from_euler("z", 45, degrees=True).as_matrix(), (0.5, 0, 0.3)])
    boxes = list(obstacles_for("wall", pose, np.array([1.0, 0.02, 0.6]), 0))
    assert is_covered(np.array([(0.7, 0.2, 0.3), (0.55, -0.05, 0.3)]), boxes).tolist() == [True, False]


def test_an_upright_box_is_one_and_the_table_is_none():
    pose = np.eye(4)
    pose[2, 3] = -0.1
    assert [len(list(obstacles_for("box", pose, np.array([1, 1, tall]), 0))) for tall in (0.2, 0.3)] == [0, 1]
