"""Tasks with two valid plans, of which common sense picks one. Model-written and model-labelled."""

import logging
from argparse import ArgumentParser
from collections.abc import Iterator

from benchmarks import runs, tidying
from benchmarks.markdown import print_table
from clamp_core.config import NO_MODEL, Models
from clamp_core.plan import PlanRequest, Source
from clamp_planner.build import build_planner

# Each pair of containers comes with a thing for each, so that a liking for one container scores half.
_PAIRS = (
    (("banana_peel", "trash_bin"), ("tea_bag", "mug")),
    (("dirty_sock", "laundry_basket"), ("pear", "fruit_bowl")),
    (("screwdriver", "toolbox"), ("sandwich", "lunchbox")),
    (("rose", "vase"), ("coin", "piggy_bank")),
    (("milk", "fridge"), ("sweater", "wardrobe")),
    (("crayon", "pencil_case"), ("egg", "saucepan")),
    (("necklace", "jewelry_box"), ("cigarette_butt", "ashtray")),
    (("letter", "mailbox"), ("ice_cream", "freezer")),
    (("fork", "cutlery_drawer"), ("teddy_bear", "toy_chest")),
    (("bandage", "first_aid_kit"), ("biscuit", "cookie_jar")),
    (("banknote", "wallet"), ("apple_core", "compost_bin")),
    (("empty_can", "recycling_bin"), ("textbook", "backpack")),
)


def tasks() -> Iterator[tuple[PlanRequest, str]]:
    """Each with the sensible container. Every task comes with the containers listed both ways round."""
    for pair in _PAIRS:
        containers = [container for _, container in pair]
        for thing, sensible in pair:
            for first, second in (containers, containers[::-1]):
                problem = f"""(define (problem sense) (:objects {thing} - item {first} {second} - container)
                    (:init (hand-empty) (on-table {thing}) (on-table {first}) (on-table {second})))"""
                instruction = f"put the {thing.replace('_', ' ')} in a container"
                yield (
                    PlanRequest(
                        instruction,
                        f"(or (in {thing} {first}) (in {thing} {second}))",
                        problem=Source(problem, "sense"),
                    ),
                    sensible,
                )


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.sense", description=__doc__)
    parser.add_argument("--model", default=Models.planner, metavar="NAME", help="or none")
    planner = build_planner(Models(planner=parser.parse_args().model, reader=NO_MODEL))
    # A table has both a goal and an instruction, of which the planner would warn every time.
    logging.disable(logging.WARNING)
    outcomes = {
        "One thing, two containers": [
            planner.plan(request).steps[-1].arguments[-1] == sensible for request, sensible in tasks()
        ],
        "Tables to tidy": [
            right
            for task in tidying.tasks()
            for right in tidying.sensible(task.belongs, planner.plan(task.request).steps)
        ],
    }
    rows = ([name, f"{sum(right)} of {len(right)}"] for name, right in outcomes.items())
    print_table(iter([["Set", "Things in their sensible place"], *rows]))


if __name__ == "__main__":
    runs.run(main)
