import pytest

from tests.clamp_planner.random_tasks import BruteForce, random_task


@pytest.fixture(scope="session")
def judged_tasks():
    """Random tasks, each with its brute-force twin and the length of its shortest plan."""
    tasks = [
        (domain, problem, BruteForce(domain, problem)) for domain, problem in map(random_task, range(240))
    ]
    return [(*task, length) for task in tasks if (length := task[2].shortest()) is not None]


@pytest.fixture(scope="session")
def solvable_tasks(judged_tasks):
    tasks = [task for task in judged_tasks if 2 <= task[3] <= 3]
    assert len(tasks) >= 30
    return tasks
