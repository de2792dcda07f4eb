"""Tasks with two valid plans, of which common sense picks one. Model-written and model-labelled."""

from collections.abc import Iterator

from clamp_core.plan import PlanRequest, Source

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
