"""Plays episodes in processes of their own, each with its simulator and its models."""

import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks.libero.episode import MODELS, Episode, play
from benchmarks.libero.process import Simulator
from benchmarks.runs import Record
from clamp_core.errors import SetupError
from clamp_core.protocols import Planner
from clamp_planner.build import build_planner


def play_all(
    episodes: Sequence[Episode], python: Path, out: Path, jobs: int, films: bool
) -> Iterator[tuple[Episode, Record]]:
    """Yields each episode as it ends."""
    cores = len(os.sched_getaffinity(0))
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, cores // jobs)))
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), initializer=_end_quietly_on_interrupt)
    try:
        playing = {pool.submit(_play, episode, python, out, films): episode for episode in episodes}
        for future in as_completed(playing):
            yield playing[future], future.result()
    except BrokenProcessPool as error:
        raise SetupError(
            "A worker was killed, perhaps for lack of memory. Lower --jobs. The same command resumes."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _end_quietly_on_interrupt() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _play(episode: Episode, python: Path, out: Path, films: bool) -> Record:
    folder = out / episode.suite / f"task-{episode.task}-state-{episode.state}"
    folder.mkdir(parents=True, exist_ok=True)
    return play(episode, *_parts(python, out), folder, films)


@cache
def _parts(python: Path, out: Path) -> tuple[Simulator, Planner]:
    return Simulator(python, out / f"simulator-{os.getpid()}.log"), build_planner(MODELS, for_scenes=True)
