import numpy as np
import pytest

from clamp_planner.search.bitsets import bitset, symmetric_closure


def rows_of(matrix):
    return [bitset(np.flatnonzero(row).tolist()) for row in matrix]


@pytest.mark.parametrize("size", [1, 7, 8, 9, 70])
def test_the_symmetric_closure_agrees_with_a_plain_transpose(size):
    matrix = np.random.default_rng(size).random((size, size)) < 0.2
    assert symmetric_closure(rows_of(matrix)) == rows_of(matrix | matrix.T)
