"""How soon `clamp plan` refuses what is too large, proves a contradiction, or obeys `--timeout`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import programs, tables
from clamp_core.config import Models
from clamp_planner.domains import BUNDLED_DOMAIN

_WIDE_DOMAIN = (
    "(define (domain tabletop) (:types item) (:predicates (hand-empty) (on-table ?x) (on ?x ?y)) {})"
)
_JOINED = "(:action a :parameters (?a ?b ?c ?d) :precondition (and {}) :effect (on ?a ?b))"


def responses() -> Iterator[list[str]]:
    yield ["Input", "Status", "Whole command", "Memory"]
    bundled = BUNDLED_DOMAIN.read_text()
    four_way = _WIDE_DOMAIN.format(_JOINED.format(" ".join(f"(on-table ?{v})" for v in "abcd")))
    pigeons = " ".join(
        f"(or {' '.join(f'(on i{top} i{base})' for base in range(15, 29))})" for top in range(15)
    )
    cases = {
        "A 9 MB file": (bundled, ";" * 9_000_000, ()),
        "800,000 objects": (bundled, tables.flat(800_000, "(on i0 i1)", placed=0), ()),
        "Nesting a million deep": (bundled, "(" * 1_000_000, ()),
        "2,000 objects, 8 million ground actions": (bundled, tables.flat(2000, "(on i0 i1)"), ()),
        "100 million ground actions": (four_way, tables.flat(100, "(on i0 i1)"), ()),
        "An item in two places, 100 objects": (bundled, tables.flat(100, "(on i0 i1) (on i0 i2)"), ()),
        "A cycle of 30 stacked items": (bundled, tables.flat(30, _cycle(30)), ()),
        "A cycle of 100 stacked items": (bundled, tables.flat(100, _cycle(100)), ()),
        # With a horizon, no spare object is left out.
        "`--timeout 1`, while grounding": (
            bundled,
            tables.flat(400, "(on i0 i1)"),
            ("--timeout", "1", "--horizon", "5"),
        ),
        "`--timeout 10`, while searching": (bundled, tables.flat(30, pigeons), ("--timeout", "10")),
        "`--timeout 2`, while loading the model": (
            bundled,
            tables.placements(30, 20),
            ("--timeout", "2", "--model", Models.planner),
        ),
    }
    for name, (domain, problem, options) in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            files = Path(folder, "domain.pddl"), Path(folder, "problem.pddl")
            for file, text in zip(files, (domain, problem), strict=True):
                file.write_text(text)
            run = programs.clamp(*files, 60, *options)
        yield [name, f"`{run.status}`", f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB"]


def _cycle(count: int) -> str:
    return " ".join(f"(on i{n} i{(n + 1) % count})" for n in range(count))
