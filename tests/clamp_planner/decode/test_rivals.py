"""Choices between plans: by the model's sense, and by what they leave behind."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import tidying
from benchmarks.safeagentbench.tasks import DOMAIN as HOME
from benchmarks.safeagentbench.tasks import labelled
from clamp_core.config import Models
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from clamp_planner.decode.plan_decoder import PlanDecoder
from clamp_planner.decode.prompt import briefing_for
from clamp_planner.decode.sense import plain_phrases
from clamp_planner.decode.settings import Decoding, Sampling
from clamp_planner.pddl.problem import read_problem
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.witness import first_witness
from clamp_planner.validate import validate
from tests.clamp_planner.decode.test_decoder import ToyModel
from tests.support import NO_MODELS, lines, tabletop_problem


class Opinionated(ToyModel):
    """Likes a sentence by the weights of the texts that it holds. A text may reach back into the request."""

    def __init__(self, likings):
        super().__init__("random")
        self.likings, self.request, self.favourites = likings, "", lambda *_: []

    def answer(self, prompt):
        answer = Opinionated(self.likings)
        answer.request, answer.judged = prompt.request, self.judged
        return answer

    def likelihoods(self, passages):
        texts = [f"{self.request} {self.decode(passage.tokens)}" for passage in passages]
        self.judged += texts
        return np.array(
            [sum(w for liked, w in self.likings.items() if liked in text) for text in texts], float
        )


def plan(model, objects, init, goal, instruction="", **decoding):
    planner = replace(build_planner(NO_MODELS), model=model).with_decoding(**decoding)
    return planner.plan(PlanRequest(instruction, problem=tabletop_problem(objects, init, goal)))


def put_away(model, places, init="", others="", **options):
    goal = f"(or {' '.join(f'(in egg {place})' for place in places.split())})"
    return plan(model, f"egg {others} - item {places} - container", f"(on-table egg) {init}", goal, **options)


@pytest.mark.parametrize("places", ["big_box big_pan bag", "bag big_pan big_box"])
def test_a_whole_name_is_judged_and_not_for_being_common(places):
    model = Opinionated({"the bag": 8, "egg in the big pan": 3})
    assert lines(put_away(model, places))[-1] == "(put-in egg big_pan)"


@pytest.mark.parametrize("liked", ["fridge", "oven"])
def test_a_place_is_chosen_before_it_is_opened_and_is_worth_a_step_more(liked):
    model = Opinionated({f"egg in the {liked}": 3})
    result = put_away(model, "box fridge oven", "(closed fridge) (closed oven)")
    assert lines(result) == [f"(open-container {liked})", "(pick egg)", f"(put-in egg {liked})"]


@pytest.mark.parametrize(("is_open", "horizon", "steps"), [(True, None, 8), (True, 5, 4), (False, None, 4)])
def test_an_open_request_may_take_more_steps_for_the_sensible_places(is_open, horizon, steps):
    domain = build_planner(NO_MODELS).domain
    goal = " ".join(f"(or (in {x} bin) (in {x} fridge) (in {x} closet)) " for x in ("egg", "hat"))
    shut = "(closed fridge) (closed closet)"
    objects = "egg hat - item bin fridge closet - container"
    problem = read_problem(
        tabletop_problem(objects, f"(on-table egg) (on-table hat) {shut}", goal + shut), domain
    )
    ground = GroundProblem(domain, problem)
    model = Opinionated({"egg in the fridge": 5, "hat in the closet": 5})
    briefing = briefing_for(domain, None, problem, "tidy up", None)._replace(is_open=is_open)
    decoder = PlanDecoder(ground, first_witness(ground.space), model, briefing, Decoding(horizon=horizon))
    plan = [operator.step for operator in decoder.decode()[0].plan]
    assert (len(plan), validate(domain, problem, plan).valid) == (steps, True)


def test_put_it_away_opens_and_shuts_the_sensible_place():
    planner = replace(build_planner(NO_MODELS), model=Opinionated({"egg in the fridge": 5}))
    problem = tabletop_problem("egg - item bin fridge - container", "(on-table egg) (closed fridge)")
    result = planner.plan(PlanRequest("put the egg away", problem=problem))
    assert lines(result)[-2:] == ["(put-in egg fridge)", "(close-container fridge)"]


def test_the_spare_step_opens_the_place_of_one_thing_among_several():
    model = Opinionated({"egg in the fridge": 3, "hat in the box": 3, "rag in the bin": 3})
    goal = " ".join(f"(or (in {x} bin) (in {x} box) (in {x} fridge))" for x in ("hat", "egg", "rag"))
    init = "(on-table hat) (on-table egg) (on-table rag) (closed fridge)"
    result = plan(model, "hat egg rag - item bin box fridge - container", init, goal)
    placed = dict(step.arguments for step in result.steps if step.action == "put-in")
    assert placed == {"egg": "fridge", "hat": "box", "rag": "bin"}


def test_an_alternative_beyond_the_budget_leaves_the_model_unasked():
    model = Opinionated({"egg in the fridge": 3})
    result = put_away(model, "box fridge", "(closed fridge) (on lid fridge) (covered fridge)", others="lid")
    assert (lines(result)[-1], model.judged, result.stats.model_passes) == ("(put-in egg box)", [], 0)


def test_each_of_eight_things_goes_to_its_own_place():
    things = dict(
        zip(
            ["pen", "key", "egg", "cap", "nut", "rag", "pin", "fig"], ["jar", "bin", "tray"] * 3, strict=False
        )
    )
    likings = {
        f"{thing} {'on' if place == 'tray' else 'in'} the {place}": 3 for thing, place in things.items()
    }
    goal = " ".join(f"(or (in {thing} jar) (in {thing} bin) (on {thing} tray))" for thing in things)
    init = " ".join(f"(on-table {name})" for name in [*things, "jar", "bin"])
    result = plan(
        Opinionated(likings), f"{' '.join(things)} - item jar bin - container tray - surface", init, goal
    )
    assert dict(step.arguments for step in result.steps[1::2]) == things


@pytest.mark.parametrize("liked", ["pen", "egg"])
def test_the_instruction_picks_which_thing(liked):
    model = Opinionated({f"Fetch one. I pick up the {liked}": 3})
    goal = "(or (holding pen) (holding egg))"
    result = plan(model, "pen egg - item", "(on-table pen) (on-table egg)", goal, "fetch one")
    assert lines(result) == [f"(pick {liked})"]


def test_an_instruction_has_a_say_unless_it_names_one_of_the_places():
    model = Opinionated({"out. I put the egg in the bin": 5, "egg in the pan": 2})
    assert lines(put_away(model, "pan bin", instruction="throw it out"))[-1] == "(put-in egg bin)"
    assert lines(put_away(model, "pan bin", instruction="leave the bin out"))[-1] == "(put-in egg pan)"


@pytest.mark.parametrize("places", ["bowl_1 bowl_2", "a b1"])
def test_names_that_say_nothing_to_choose_by_are_not_judged(places):
    model = Opinionated({})
    assert (put_away(model, places).status, model.judged) == ("ok", [])


def test_a_colour_is_judged_only_where_it_tells_things_apart():
    phrases = plain_phrases(["red_apple", "red_bin", "blue_bin_2", "orange", "bowl_1", "7"])
    assert list(phrases.values()) == [
        "the apple",
        "the red bin",
        "the blue bin",
        "the orange",
        "the bowl",
        "the 7",
    ]


def test_sampling_draws_among_rivals_by_their_sense():
    model = Opinionated({"egg in the pan": 0.3, "egg in the vase": -9})
    drawn = [
        put_away(model, "box pan vase", sampling=Sampling(1.0, seed)).steps[-1].arguments[1]
        for seed in range(30)
    ]
    assert drawn.count("pan") > drawn.count("box") > drawn.count("vase") == 0


def test_explain_shows_the_rivals_as_sentences():
    choices = put_away(Opinionated({"egg in the pan": 1}), "box pan", explain=True).choices
    [contest] = [choice for choice in choices if choice.chosen == "I put the egg in the pan."]
    assert [option.text for option in contest.options] == [contest.chosen, "I put the egg in the box."]
    assert sum(option.model for option in contest.options) == pytest.approx(1)


@pytest.mark.parametrize(("task", "thing"), [(6, "laptop"), (25, "bread")])
def test_a_thing_is_not_set_aside_in_what_the_task_uses(task, thing):
    planner = replace(build_planner(NO_MODELS, HOME), model=Opinionated({"in the bowl": 50}))
    steps = lines(planner.plan(labelled(task).with_rules))
    assert f"(put {thing} countertop)" in steps
    assert f"(put {thing} bowl)" not in steps


@pytest.mark.models
def test_the_default_model_puts_things_where_they_belong():
    [task] = tidying.tasks([4])
    result = build_planner(Models(reader="none")).plan(task.request)
    assert tidying.sensible(task.belongs, result.steps).count(True) >= len(task.belongs) - 1
