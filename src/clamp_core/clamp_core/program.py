"""Settings for a whole process. Only a program's entry point makes them, and no library code does."""

import os


def let_idle_threads_sleep() -> None:
    """Call this before torch is imported. A policy that the user has set stays.

    Idle OpenMP threads otherwise spin, which makes torch many times slower on a busy machine.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
