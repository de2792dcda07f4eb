"""`clamp check` on skill calls that can only fail at run time, and on objects that nothing declares."""

import pytest

DOMAIN = """(define (domain depot) (:types parcel shelf bin zone - spot)
  (:predicates (at ?p - parcel ?s - spot))
  (:action put :parameters (?p - parcel ?z - zone ?s - shelf ?b - bin ?any - spot) :effect (at ?p ?z)))"""


def binding(call, zone="dock"):
    return f"""types: {{parcel: {{kinds: object}}, shelf: {{kinds: surface}}, bin: {{labels: bin}}}}
objects: {{{zone}: zone}}
predicates: {{at: {{perceived: on}}}}
skills: {{put: "{call}"}}"""


def findings(result):
    return [(f["serious"], f["message"]) for f in result["findings"] if f["kind"] == "no_skill"]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("(place_on ?p ?z)", "?z has type zone, which no perceived entity takes"),
        ("(pick ?z)", "?z has type zone"),
        ("(place_on ?p dock)", "'dock' is never the name of a perceived entity"),
        ("(pick p)", "'p' is never the name"),
        ("(place_in ?p table)", "'table' is never the name"),
        ("(place_in ?p ?s)", "picks no container or fixture"),
        ("(open ?s)", "picks no fixture"),
        ("(close red_box)", "'red_box' is never"),
        ("(place_on ?p ?p)", "on or in itself"),
        ("(place_on ?p)", "does not fit the skill"),
        ("(drop ?p)", "unknown skill"),
    ],
)
def test_a_call_that_can_only_fail_is_a_fault(clamp, call, said):
    code, result = clamp("check", domain=DOMAIN, binding=binding(call))
    [(serious, message)] = findings(result)
    assert (code, serious) == (1, True)
    assert said in message


@pytest.mark.parametrize(
    ("call", "zone"),
    [
        ("(place_on ?p ?s)", "dock"),
        ("(place_on ?p table)", "dock"),
        ("(place_on ?p ?z)", "table"),
        ("(place_on ?p ?z)", "green_mat"),
        ("(place_in ?p ?b)", "dock"),
        ("(open ?b)", "dock"),
    ],
)
def test_a_call_that_can_work_is_passed(clamp, call, zone):
    code, result = clamp("check", domain=DOMAIN, binding=binding(call, zone))
    assert (code, findings(result)) == (0, [])


def test_a_call_that_fails_for_some_objects_is_a_note(clamp):
    code, result = clamp("check", domain=DOMAIN, binding=binding("(place_on ?p ?any)"))
    [(serious, message)] = findings(result)
    assert (code, serious) == (0, False)
    assert "fails where ?any is dock" in message


@pytest.mark.parametrize("skill", ["deliver", "place_on"])
def test_a_skill_of_ones_own_may_take_any_names(clamp, tmp_path, skill):
    (tmp_path / "own.py").write_text(f"def {skill}(robot, parcel, zone):\n    pass\n")
    config = f"skills: {{{skill}: own.py}}"
    code, result = clamp("check", domain=DOMAIN, binding=binding(f"({skill} ?p ?z)"), config=config)
    assert (code, findings(result)) == (0, [])


@pytest.mark.parametrize(("name", "code"), [("depot", 0), ("z", 1)])
def test_an_undeclared_object_is_a_note_unless_it_looks_like_a_slip(clamp, name, code):
    found, result = clamp("check", domain=DOMAIN.replace("(at ?p ?z)", f"(at ?p {name})"))
    assert (found, [f["subject"] for f in result["findings"] if f["kind"] == "undeclared"]) == (code, [name])
