"""Seeded tasks with durations and numbers, and an interpreter of PDDL 2.1 that shares no code with ours."""

import operator
import random
from fractions import Fraction
from itertools import product

OBJECTS = ("a", "b")
COMPARE = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
CALCULATE = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
UPDATES = {"increase": "+", "decrease": "-", "scale-up": "*"}
# An invariant is tested at these shares of each interval, which leave out its ends.
SAMPLES = (Fraction(1, 10**6), Fraction(2, 7), 1 - Fraction(1, 10**6))


class UndefinedError(Exception):
    pass


def text(form):
    if isinstance(form, tuple):
        return f"({' '.join(map(text, form))})"
    return f"{float(form):g}" if isinstance(form, Fraction) else str(form)


class TimedTask:
    """Forms are tuples. A state is a frozenset of facts, and of pairs of a function and its value."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.actions = {name: self._action(terms) for name, terms in (("go", ["?x"]), ("mix", ["?x", "?y"]))}
        self.actions["tap"] = {
            "parameters": ["?x"],
            "at start": (self._test(["?x"]), self._effects(["?x"], [])),
        }
        facts = {self._fact(OBJECTS) for _ in range(3)}
        # Some of these have no value.
        terms = [("g",), *((name, o) for name in "fk" for o in OBJECTS if rng.random() < 0.93)]
        self.init = frozenset([*facts, *((term, Fraction(rng.randint(1, 3))) for term in terms)])
        self.literals = []
        self.steps = [
            (name, *arguments)
            for name, action in self.actions.items()
            for arguments in product(OBJECTS, repeat=len(action["parameters"]))
        ]

    def with_flows(self):
        """Now and then, `f` changes at the rate of `g`, which changes too."""
        for action in self.actions.values():
            if "duration" in action:
                terms = action["parameters"]
                steady = [1, 1, Fraction(1, 2), ("k", terms[0])]
                options = [(("g",), steady), *((("f", term), [*steady, *steady, ("g",)]) for term in terms)]
                action["flows"] = [
                    (self.rng.choice(["increase", "decrease"]), target, self.rng.choice(rates))
                    for target, rates in self.rng.sample(options, self.rng.randint(1, 2))
                ]
                if self.rng.random() < 0.5:
                    action["over all"] = (
                        self.rng.choice(["<", "<=", ">=", ">"]),
                        ("g",),
                        self.rng.randint(0, 4),
                    )
        return self

    def with_literals(self):
        """Each has its own time, on which no step of `overlapping` starts or ends."""
        for whole in self.rng.sample(range(9), 3):
            fact = self._fact(OBJECTS)
            number = ("assign", self.rng.choice([("g",), ("k", "a"), ("f", "b")]), self.rng.randint(1, 3))
            self.literals.append((whole + Fraction(1, 4), self.rng.choice([fact, ("not", fact), number])))
        return self

    def _fact(self, terms):
        return self.rng.choice([("z",), *((name, term) for name in "pq" for term in terms)])

    def _fluent(self, terms):
        return self.rng.choice([("g",), *(("f", term) for term in terms)])

    def _amount(self, terms, extra):
        simple = [1, 1, 2, Fraction(1, 2), -1, ("k", terms[0]), self._fluent(terms), *extra]
        if self.rng.random() < 0.8:
            return self.rng.choice(simple)
        return (self.rng.choice(list(CALCULATE)), self.rng.choice(simple), self.rng.choice(simple))

    def _test(self, terms, depth=1):
        roll = self.rng.random()
        if roll < 0.3:
            return ("and",)
        if roll < 0.5:
            return self._fact(terms)
        if roll < 0.8 or not depth:
            return (self.rng.choice(list(COMPARE)), self._fluent(terms), self._amount(terms, []))
        if roll < 0.88:
            return ("not", self._test(terms, 0))
        if roll < 0.95:
            return ("or", self._test(terms, 0), self._test(terms, 0))
        return ("exists", ("?x",), self._test(["?x", terms[-1]], 0))

    def _effects(self, terms, extra):
        def effect(names):
            roll = self.rng.random()
            if roll < 0.6:
                return self._fact(names) if roll < 0.33 else ("not", self._fact(names))
            kind = self.rng.choice(["increase", "increase", "decrease", "decrease", "assign", "scale-up"])
            return (kind, self._fluent(names), self._amount(names, extra))

        effects = [effect(terms) for _ in range(self.rng.randint(1, 2))]
        if self.rng.random() < 0.25:
            effects.append(("when", self._test(terms), effect(terms)))
        if self.rng.random() < 0.15:
            effects.append(("forall", ("?e",), self.rng.choice([("p", "?e"), ("not", ("q", "?e"))])))
        return ("and", *effects)

    def _action(self, terms):
        duration = self.rng.choice([2, 3, ("k", terms[0]), ("+", 2, ("g",))])
        ends = {
            end: (self._test(terms), self._effects(terms, ["?duration"])) for end in ("at start", "at end")
        }
        return {"parameters": terms, "duration": duration, "over all": self._test(terms), "flows": [], **ends}

    def domain(self):
        actions = []
        for name, action in self.actions.items():
            test, effect = map(text, action["at start"])
            head = f"{name} :parameters ({' '.join(action['parameters'])})"
            if "duration" not in action:
                actions.append(f"(:action {head} :precondition {test} :effect {effect})")
                continue
            last_test, last_effect = map(text, action["at end"])
            flows = " ".join(text((kind, term, ("*", "#t", rate))) for kind, term, rate in action["flows"])
            actions.append(
                f"(:durative-action {head} :duration (= ?duration {text(action['duration'])}) "
                f":condition (and (at start {test}) (over all {text(action['over all'])}) "
                f"(at end {last_test})) "
                f":effect (and (at start {effect}) (at end {last_effect}) {flows}))"
            )
        declared = "(:predicates (z) (p ?x) (q ?x)) (:functions (g) (f ?x) (k ?x))"
        return f"(define (domain timed) {declared} {' '.join(actions)})"

    def problem(self, goal, rule=""):
        init = " ".join(sorted(text(("=", *each) if is_value(each) else each) for each in self.init))
        init += "".join(f" (at {text(time)} {text(effect)})" for time, effect in self.literals)
        constraints = f"(:constraints {rule})" if rule else ""
        return f"(define (problem p) (:objects a b) (:init {init}) (:goal {text(goal)}) {constraints})"

    def goal_like(self, state):
        """Some of what sets the state apart from the first."""
        changes = [
            *sorted(state - self.init, key=str),
            *(("not", f) for f in sorted(self.init - state, key=str)),
        ]
        exact = lambda value: ("/", value.numerator, value.denominator)  # noqa: E731
        parts = [
            (self.rng.choice(["=", "=", "<=", ">="]), each[0], exact(each[1])) if is_value(each) else each
            for each in changes
            if not (each[0] == "not" and is_value(each[1]))
        ]
        return ("and", *self.rng.sample(parts, min(3, len(parts))))

    def alone(self, step, state):
        """The state midway and the one after, or None if the step cannot be done."""
        trace = self.run([(0, step)], state)
        return trace and (trace[1], trace[-1])

    def run(self, schedule, state):
        """The states along pairs of a time and a step, or None. It means nothing if it `had_tie`."""
        agenda = [(time, "at start", step, None) for time, step in schedule]
        agenda += [(time, "literal", effect, None) for time, effect in self.literals]
        self.had_tie = False
        running, trace, now = [], [state], 0
        try:
            while agenda:
                agenda.sort(key=lambda entry: entry[0])
                time, end, step, names = agenda.pop(0)
                self.had_tie |= bool(agenda) and agenda[0][0] == time
                for share in SAMPLES:
                    if not keeps_invariants(running, drifted(running, state, share * (time - now))):
                        return None
                state, now = drifted(running, state, time - now), time
                effect, started = step, []
                if end != "literal":
                    action = self.actions[step[0]]
                    if names:
                        running.remove((action, names))
                    else:
                        names = dict(zip(action["parameters"], step[1:], strict=True))
                    if end == "at start" and "duration" in action:
                        names["?duration"] = value(action["duration"], state, names)
                        if names["?duration"] < 0:
                            return None
                        agenda.append((time + names["?duration"], "at end", step, names))
                        started.append((action, names))
                    test, effect = action[end]
                    if not holds(test, state, names):
                        return None
                state = after(effect, state, names or {})
                if not keeps_invariants(running, state):
                    return None
                running += started
                trace.append(state)
        except UndefinedError:
            return None
        return trace


def keeps_invariants(running, state):
    return all(holds(action["over all"], state, names) for action, names in running)


def drifted(running, state, time):
    """After that much continuous change, by Taylor's series. No number here has a third derivative."""
    flows = [(flow, names) for action, names in running for flow in action["flows"]]
    if not flows:
        return state

    def shifted(state, amounts):
        numbers = dict(filter(is_value, state))
        for term, amount in amounts:
            numbers[term] = value(term, frozenset(numbers.items()), {}) + amount
        return frozenset([*(fact for fact in state if not is_value(fact)), *numbers.items()])

    def rates(state):
        return [
            (ground(term, names), value(rate, state, names) * (1 if kind == "increase" else -1))
            for (kind, term, rate), names in flows
        ]

    speeds = rates(state)
    pairs = zip(speeds, rates(shifted(state, speeds)), strict=True)
    return shifted(state, [(term, v * time + (later - v) * time**2 / 2) for (term, v), (_, later) in pairs])


def is_value(entry):
    return isinstance(entry[0], tuple)


def ground(form, names):
    return tuple(names.get(word, word) for word in form)


def value(form, state, names):
    if not isinstance(form, tuple):
        return names.get(form, form) * Fraction(1)
    try:
        if form[0] in CALCULATE:
            return CALCULATE[form[0]](value(form[1], state, names), value(form[2], state, names))
        return dict(filter(is_value, state))[ground(form, names)]
    except (KeyError, ZeroDivisionError):
        raise UndefinedError from None


def holds(form, state, names, wanted=True):
    """Whether it has the `wanted` truth. With an undefined number, a comparison has neither."""
    head, *parts = form
    if head == "not":
        return holds(parts[0], state, names, not wanted)
    if head in ("and", "or"):
        return (all if (head == "and") == wanted else any)(holds(p, state, names, wanted) for p in parts)
    if head == "exists":
        return (any if wanted else all)(holds(parts[1], state, {**names, "?x": o}, wanted) for o in OBJECTS)
    if head not in COMPARE:
        return (ground(form, names) in state) == wanted
    try:
        return COMPARE[head](*(value(part, state, names) for part in parts)) == wanted
    except UndefinedError:
        return False


def after(effect, state, names):
    added, deleted, updates = set(), set(), {}

    def visit(form, names):
        head, *parts = form
        if head == "and":
            for part in parts:
                visit(part, names)
        elif head == "forall":
            for name in OBJECTS:
                visit(parts[1], {**names, "?e": name})
        elif head == "when":
            if holds(parts[0], state, names):
                visit(parts[1], names)
        elif head in ("assign", *UPDATES):
            updates.setdefault(ground(parts[0], names), []).append((head, value(parts[1], state, names)))
        else:
            (deleted if head == "not" else added).add(ground(parts[0] if head == "not" else form, names))

    visit(effect, names)
    numbers = dict(filter(is_value, state))
    for term, changes in updates.items():
        kinds = {kind for kind, _ in changes}
        agree = kinds <= {"increase", "decrease"} or (kinds == {"assign"} and len(set(changes)) == 1)
        if (len(changes) > 1 and not agree) or (term not in numbers and kinds != {"assign"}):
            raise UndefinedError
        for kind, amount in changes:
            numbers[term] = amount if kind == "assign" else CALCULATE[UPDATES[kind]](numbers[term], amount)
    facts = {fact for fact in state if not is_value(fact)}
    return frozenset([*((facts - deleted) | added), *numbers.items()])
