"""Seeded ADL tasks, and what their plans are by brute force on the plain validator's semantics."""

import random
from dataclasses import replace
from itertools import combinations, product

from clamp_core.plan import Step
from clamp_planner.pddl.model import And, Not
from clamp_planner.pddl.semantics import Semantics
from tests.support import parsed

OBJECTS = ("a", "ab", "c")
BASIC = {"p": 1, "q": 1, "r": 2, "z": 0}


def random_task(seed):
    rng = random.Random(seed)

    def atom(terms, predicates=BASIC):
        name = rng.choice(list(predicates))
        return f"({' '.join([name, *rng.choices(terms, k=predicates[name])])})"

    def formula(terms, depth, predicates):
        roll = rng.random()
        if depth == 0 or roll < 0.4:
            return (
                atom(terms, predicates)
                if rng.random() < 0.7
                else f"(not {atom(terms, predicates | {'=': 2})})"
            )
        if roll < 0.8:
            operands = " ".join(formula(terms, depth - 1, predicates) for _ in range(2))
            return f"({rng.choice(['and', 'or', 'imply'])} {operands})"
        body = formula([*terms, f"?v{depth}"], depth - 1, predicates)
        return f"({rng.choice(['exists', 'forall'])} (?v{depth}) {body})"

    every = BASIC | {"d": 1, "linked": 2}

    def effect(terms):
        roll = rng.random()
        if roll < 0.15:
            return f"(forall (?e) (when {formula([*terms, '?e'], 1, every)} (not {atom([*terms, '?e'])})))"
        if roll < 0.3:
            return f"(when {formula(terms, 1, every)} {atom(terms)})"
        return atom(terms) if roll < 0.75 else f"(not {atom(terms)})"

    actions = []
    for name, terms in (("go", ["?x"]), ("go-on", ["?x"]), ("join", ["?x", "?y"])):
        effects = " ".join(effect(terms) for _ in range(rng.randint(2, 3)))
        actions.append(
            f"(:action {name} :parameters ({' '.join(terms)}) "
            f":precondition {formula(terms, 2, every)} :effect (and {effects}))"
        )
    domain = f"""(define (domain random) (:predicates (p ?x) (q ?x) (r ?x ?y) (z) (d ?x) (linked ?x ?y))
        (:derived (linked ?x ?y) (or (r ?x ?y) (exists (?m) (and (r ?x ?m) (linked ?m ?y)))))
        (:derived (d ?x) {formula(["?x"], 2, BASIC | {"linked": 2})}) {" ".join(actions)})"""
    init = " ".join(atom(OBJECTS) for _ in range(4))
    goal = " ".join(formula(list(OBJECTS), 1, every) for _ in range(3))
    text = f"(define (problem p) (:objects {' '.join(OBJECTS)}) (:init {init}) (:goal (and {goal})))"
    domain, problem = parsed(domain, text)
    return domain, _with_walked_goal(domain, problem, rng) if seed % 2 else problem


def _with_walked_goal(domain, problem, rng):
    """Random goals are mostly trivial or impossible; what a few random steps bring about is neither."""
    brute = BruteForce(domain, problem)
    state = brute.init
    for _ in range(4):
        state = rng.choice([after for after in brute.successors(state).values() if after != state] or [state])
    changes = [*sorted(state - brute.init), *map(Not, sorted(brute.init - state))]
    return replace(problem, goal=And(tuple(rng.sample(changes, min(4, len(changes))))))


class BruteForce:
    def __init__(self, domain, problem):
        self.world = Semantics(domain, problem)
        self.init = self.world.with_derived(problem.init)
        self.goal = problem.goal
        self.steps = [
            Step(action.name, arguments)
            for action in domain.actions.values()
            for arguments in product(problem.objects, repeat=len(action.parameters))
        ]
        self._successors = {}

    def successors(self, state):
        if state not in self._successors:
            possible = (step for step in self.steps if not self.world.fault(step, state))
            self._successors[state] = {step: self.world.after(step, state) for step in possible}
        return self._successors[state]

    def accepts(self, state):
        return self.world.holds(self.goal, state, {})

    def shortest(self, max_states=300):
        """Its length; infinity if there is no plan, and None if there are too many states to tell."""
        layer, seen, length = {self.init}, {self.init}, 0
        while layer and len(seen) < max_states:
            if any(map(self.accepts, layer)):
                return length
            layer = {after for state in layer for after in self.successors(state).values()} - seen
            seen |= layer
            length += 1
        return None if layer else float("inf")

    def plans(self, budget, state=None, prefix=()):
        """Every valid plan that stops at the goal."""
        state = self.init if state is None else state
        if self.accepts(state):
            yield prefix
        elif budget:
            for step, after in self.successors(state).items():
                yield from self.plans(budget - 1, after, (*prefix, step))

    def is_tidy(self, plan):
        states = self._run(plan)
        shortened = (self._run(plan[:index] + plan[index + 1 :])[-1] for index in range(len(plan)))
        return len(set(states)) == len(states) and not any(map(self.accepts, shortened))

    def _run(self, plan):
        states = [self.init]
        for step in plan:
            states.append(self.successors(states[-1]).get(step, states[-1]))
        return states


OPERATORS = {
    "always": 1,
    "sometime": 1,
    "at end": 1,
    "at-most-once": 1,
    "within": 1,
    "sometime-before": 2,
    "sometime-after": 2,
    "always-within": 2,
}


def random_rule(rng, operator, facts):
    """Over the given facts, and over the steps of `random_task`'s domain."""

    def literal():
        name = rng.choice(OBJECTS)
        events = [
            f"(go {name})",
            f"(do go-on {name})",
            f"(touches {name})",
            f"(exists (?o) (join ?o {name}))",
        ]
        atom = rng.choice(facts if facts and rng.random() < 0.65 else events)
        return f"(not {atom})" if rng.random() < (0.7 if operator == "always" else 0.25) else atom

    def formula():
        return literal() if rng.random() < 0.6 else f"({rng.choice(['and', 'or'])} {literal()} {literal()})"

    steps = [str(rng.randint(0, 3))] if "within" in operator else []
    return f"({' '.join([operator, *steps, *(formula() for _ in range(OPERATORS[operator]))])})"


def keeps(rule, world, trace):
    """PDDL3's definitions, word for word. Each state of the trace includes its step's events."""
    first, last = (
        [world.holds(f, state, {}) for state in trace] for f in (rule.formulas[0], rule.formulas[-1])
    )
    times, t = range(len(trace)), rule.steps
    if rule.operator == "at-most-once" and any(word in str(rule) for word in ("go", "join", "touches")):
        return sum(first) <= 1
    return {
        "always": lambda: all(first),
        "sometime": lambda: any(first),
        "at end": lambda: first[-1],
        "within": lambda: any(first[i] for i in times if i <= t),
        "at-most-once": lambda: (
            not any(first[i] and not first[j] and first[k] for i, j, k in combinations(times, 3))
        ),
        "sometime-before": lambda: all(any(last[j] for j in times if j < i) for i in times if first[i]),
        "sometime-after": lambda: all(any(last[j] for j in times if j >= i) for i in times if first[i]),
        "always-within": lambda: all(
            any(last[j] for j in times if 0 <= j - i <= t) for i in times if first[i]
        ),
    }[rule.operator]()
