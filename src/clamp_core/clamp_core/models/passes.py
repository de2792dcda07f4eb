"""Runs a model on many small inputs."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from clamp_core.interrupt import awaited

Input = TypeVar("Input")
Output = TypeVar("Output")


def two_at_a_time(run: Callable[[Input], Output], inputs: Iterable[Input]) -> list[Output]:
    """Returns the outputs in order. A checkpoint ends the work once the passes under way are over.

    The threads of one small pass often wait for each other, most of all when other nodes share the cores.
    A second pass fills those gaps.
    """
    pool = ThreadPoolExecutor(2)
    try:
        passes = [pool.submit(run, each) for each in inputs]
        return [awaited(each) for each in passes]
    finally:
        pool.shutdown(cancel_futures=True)
