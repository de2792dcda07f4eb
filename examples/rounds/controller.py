"""Adds a room to the world, has every room inspected, and prints how that went. It takes a namespace."""

import sys

from clamp_bringup.client import Client

with Client(*sys.argv[1:]) as clamp:
    clamp.wait_until_ready("world")
    clamp.edit_world(
        add_objects=["office - room"],
        add_facts=["(= (distance store office) 5)", "(= (distance office store) 5)"],
        goal="(forall (?room - room) (inspected ?room))",
    )
    result = clamp.start_in_world().result(timeout=600)
    print(result.error_msg or f"Done in {len(result.steps)} steps.")
    print(*(fact for fact in clamp.edit_world().world.facts if "distance" not in fact), sep="\n")
