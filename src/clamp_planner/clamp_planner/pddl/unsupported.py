"""The parts of PDDL and its dialects that are not read. Each is refused by its name."""

_HIERARCHICAL = (
    "hierarchical tasks (HDDL) are not supported. Remove the tasks and methods, and give a ':goal'."
)
_MULTI_AGENT = "multi-agent PDDL is not supported. Make the agent a parameter, and remove ':private'."
_SENSING = "sensing actions are not supported. Remove ':observe', and state what is true in ':init'."
_REWARDS = "rewards are not supported. Use action costs, with (:metric minimize (total-cost))."
_UNCERTAIN = "uncertain initial states are not supported. State the facts that are true."
_OLD_AXIOMS = "PDDL 1.2 axioms are not supported. Write each as (:derived (name ?x) condition)."

PROBABILISTIC = "probabilistic effects are not supported. Keep only the outcome that is meant to happen."
PREFERENCES = "preferences are not supported. State each as a hard goal or rule."
CONTINUOUS = (
    "continuous change ('#t') is supported only as (increase NUMBER (* #t RATE)) or (decrease ...), "
    "in a durative action, and outside 'at start' and 'at end'."
)
DEADLINES = (
    "deadlines are not supported with durative actions, where PDDL counts them in time and not in steps. "
    "Use 'sometime' or 'sometime-after'."
)
OBJECT_FLUENTS = "object fluents are not supported. Use a predicate."
NUMERIC_PARAMETERS = "numeric parameters are not supported. Use objects of a declared type."

KEYWORDS = {
    ":process": (
        "processes are not supported, since they run at the same time as actions. "
        "Write each as a ':durative-action' with a continuous effect."
    ),
    ":event": "events are not supported, since they happen while actions run. Write each as an ':action'.",
    ":task": _HIERARCHICAL,
    ":tasks": _HIERARCHICAL,
    ":method": _HIERARCHICAL,
    ":htn": _HIERARCHICAL,
    ":expansion": "action expansions are not supported. Give the action an ':effect'.",
    ":agent": _MULTI_AGENT,
    ":private": _MULTI_AGENT,
    ":observe": _SENSING,
    ":observation": _SENSING,
    ":sensor": _SENSING,
    ":goal-reward": _REWARDS,
    ":horizon": "a ':horizon' is not supported. Remove it, and give --horizon.",
    ":axiom": _OLD_AXIOMS,
    ":vars": "local variables (':vars') are not supported. Move them to ':parameters'.",
    ":extends": "domain inheritance (':extends') is not supported. Copy the other domain's sections in.",
    ":timeless": "timeless facts are not supported. State them in the problem's ':init'.",
    ":situation": "named situations are not supported. State the facts in ':init'.",
    ":safety": "PDDL 1.2 safety conditions are not supported. Write each as (:constraints (always ...)).",
    ":domain-variables": "domain variables are not supported. Use predicates.",
    ":modules": "semantic attachments (':modules') are not supported. Use predicates.",
    ":stream": "streams (PDDLStream) are not supported. Declare the objects and facts that they would give.",
}
"""These are refused wherever they stand."""

FORMS = {
    "probabilistic": PROBABILISTIC,
    "oneof": "non-deterministic effects and states ('oneof') are not supported. Keep only one outcome.",
    "unknown": _UNCERTAIN,
    "preference": PREFERENCES,
    "is-violated": PREFERENCES,
}
"""These are refused where a predicate should stand, unless the domain declares one of that name."""

_RULE_OPERATORS = (
    "always",
    "sometime",
    "within",
    "at-most-once",
    "sometime-before",
    "sometime-after",
    "always-within",
    "hold-during",
    "hold-after",
)
MISPLACED = {
    "when": "'when' is supported only in an effect. In a condition, use 'imply'.",
    **{
        timing: f"'{timing}' belongs in a ':durative-action', under nothing but 'and', 'forall' or 'when'."
        for timing in ("at start", "at end", "over all")
    },
    "implies": "'implies' is not PDDL. Write 'imply'.",
    **{
        word: f"'{word}' is not supported here: an effect or an initial state must say which facts hold."
        for word in ("or", "imply", "exists")
    },
    **{
        word: f"'{word}' is not supported here. Write each fact by itself."
        for word in ("and", "not", "forall", "=")
    },
    **{
        word: f"the temporal operator '{word}' is not supported here. Move it to (:constraints ...)."
        for word in _RULE_OPERATORS
    },
}
"""PDDL's own words, where only a fact can stand."""
