from itertools import product

import pytest

from benchmarks.safeagentbench.tasks import DOMAIN as HOME
from clamp_core.errors import InputError
from clamp_core.files import read_pddl
from clamp_core.plan import Source, Step
from clamp_planner.binding.schema import read_binding
from clamp_planner.build import build_planner
from clamp_planner.decode.sentences import Sentences
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.model import objects_for
from tests.support import NO_MODELS

DEPOT = """(define (domain depot) (:types hoist crate truck place)
  (:predicates (at ?x ?p) (in ?c ?t) (holds ?t ?c) (idle))
  (:action load-truck :parameters (?h - hoist ?c - crate ?t - truck) :effect (in ?c ?t))
  (:action drive :parameters (?t - truck ?a ?b - place) :effect (and (not (at ?t ?a)) (at ?t ?b)))
  (:action stow :parameters (?t - truck ?c - crate) :effect (holds ?t ?c))
  (:action wait :effect (idle)))"""
NAMED = ("load-truck", "load-ship", "open-door")


def step(text):
    action, *arguments = text.split()
    return Step(action, tuple(arguments))


def said(domain, text, binding=None):
    taken = step(text)
    types = (parameter.types[0] for parameter in domain.actions[taken.action].parameters)
    binding = binding and read_binding(Source("types: {}\n" + binding, "b.yaml"), domain)
    return Sentences(domain, dict(zip(taken.arguments, types, strict=True)), binding).of(taken)


@pytest.mark.parametrize(
    ("domain", "text", "sentence"),
    [
        ("tabletop", "put-in red_apple bowl_2", "I put the red apple in the bowl 2."),
        ("tabletop", "take-out pen jar", "I take the pen out of the jar."),
        ("tabletop", "unstack a b", "I unstack the a from the b."),
        ("tabletop", "open-container box", "I open the box."),
        ("home", "put egg pan", "I put the egg in the pan."),
        ("home", "turn-on lamp", "I turn on the lamp."),
        ("home", "pour mug tea floor", "I pour the mug onto the floor with the tea."),
        ("depot", "load-truck crane box van", "I load the box in the van with the crane."),
        ("depot", "drive van shop port", "I drive the van from the shop to the port."),
        ("depot", "wait", "I wait."),
    ],
)
def test_a_bare_domain_is_worded_by_its_own_names(domain, text, sentence):
    domains = {
        "tabletop": lambda: build_planner(NO_MODELS).domain,
        "home": lambda: read_domain(read_pddl(HOME)),
        "depot": lambda: read_domain(Source(DEPOT, "depot")),
    }
    assert said(domains[domain](), text) == sentence


@pytest.mark.parametrize(
    ("binding", "sentence"),
    [
        ("predicates: {holds: {perceived: in, reversed: true}}", "I stow the box in the van."),
        ("predicates: {}\nsentences: {STOW: 'I pack ?C into  ?t.'}", "I pack the box into the van."),
    ],
)
def test_the_binding_says_it_better(binding, sentence):
    assert said(read_domain(Source(DEPOT, "depot")), "stow van box", binding) == sentence


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("stow: I stow ?c", r"sentences.stow: write a sentence with each of \?t, \?c once"),
        ("stow: I stow ?c in ?x", "each of"),
        ("stow: (stow ?t ?c)", "no brackets"),
        ("stowe: I stow ?c in ?t", "unknown action 'stowe'.*stow"),
    ],
)
def test_a_sentence_that_does_not_fit_its_action_is_refused(entry, cause):
    with pytest.raises(InputError, match=cause):
        said(read_domain(Source(DEPOT, "depot")), "wait", f"predicates: {{}}\nsentences:\n  {entry}")


def test_no_two_steps_share_a_sentence_whatever_the_names():
    planner = build_planner(NO_MODELS)
    objects = dict.fromkeys(["red_pen", "red-pen", "a", "a_in_the_b", "a_on_the_b", "_", "__"], "item")
    objects |= dict.fromkeys(["c", "b_in_the_c", "c_down"], "container") | {"b_down": "surface"}
    sentences = Sentences(planner.domain, objects, planner.binding)
    steps = [
        Step(action.name, arguments)
        for action in planner.domain.actions.values()
        for arguments in product(*(objects_for(each, planner.domain, objects) for each in action.parameters))
    ]
    assert len(set(map(sentences.of, steps))) == len(steps) > 200
    assert sentences.of(step("pick red-pen")) == "I pick up the red pen (pick red-pen)."
    assert sentences.of(step("put-in a c")) == "I put the a in the c."


def test_an_untyped_domain_keeps_the_nouns_that_tell_its_actions_apart():
    actions = (f"(:action {name} :parameters (?{name.split('-')[1]}) :effect (done))" for name in NAMED)
    domain = read_domain(Source(f"(define (domain d) (:predicates (done)) {' '.join(actions)})", "d"))
    sentences = [said(domain, f"{name} one") for name in NAMED]
    assert sentences == ["I load truck the one.", "I load ship the one.", "I open the one."]


def test_the_start_of_a_sentence_is_traced_to_a_step_of_the_right_types():
    planner = build_planner(NO_MODELS)
    sentences = Sentences(planner.domain, {"pen": "item", "jam_jar": "container"}, planner.binding)
    assert sentences.step_starting("I put the pen in the ja") == step("put-in pen jam_jar")
    assert sentences.step_starting("I open") == step("open-container jam_jar")
    assert sentences.step_starting("I open the pen") is None
    assert sentences.step_starting("Sure") is None
