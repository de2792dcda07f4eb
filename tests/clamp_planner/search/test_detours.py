"""The bound for a state's successors, against their true distances."""

from benchmarks import tables
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.pddl.on_request import narrowed
from clamp_planner.search.detours import Detours
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.ground_problem import GroundProblem
from tests.support import parsed

ANY_LENGTH = 1000


def bounds_and_distances(domain, problem):
    space = GroundProblem(narrowed(domain), problem).space
    graph = StateGraph.build(space, ANY_LENGTH)
    for state, edges in graph.edges.items() if graph else ():
        detours = Detours(space.landmarks, state)
        for operator, successor in edges:
            if successor in graph.distance:
                yield detours.lower_bound(operator, successor), graph.distance[successor]


def test_the_bound_is_never_too_high(solvable_tasks):
    pairs = [pair for domain, problem, *_ in solvable_tasks for pair in bounds_and_distances(domain, problem)]
    assert len(pairs) > 500
    assert all(bound <= distance for bound, distance in pairs)


def test_the_bound_is_never_too_high_on_a_table():
    pairs = list(bounds_and_distances(*parsed(BUNDLED_DOMAIN.read_text(), tables.placements(4, 2))))
    assert len(pairs) > 100
    assert all(bound <= distance for bound, distance in pairs)


def test_picking_up_the_wrong_thing_or_putting_it_in_the_wrong_place_costs_a_step():
    domain, problem = parsed(BUNDLED_DOMAIN.read_text(), tables.flat(4, "(on i0 i1)"))
    space = GroundProblem(narrowed(domain), problem).space
    task = space.task

    def bounds(state):
        detours = Detours(space.landmarks, state)
        return {str(op.step): detours.lower_bound(op, task.apply(op, state)) for op in task.applicable(state)}

    assert (bounds(task.init)["(pick i0)"], bounds(task.init)["(pick i2)"]) == (1, 3)
    holding = bounds(task.apply(task.applicable(task.init)[0], task.init))
    assert (holding["(stack i0 i1)"], holding["(stack i0 i2)"]) == (0, 2)
