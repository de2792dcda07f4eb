"""The options that say what is on the simulated table."""

from argparse import ArgumentParser
from pathlib import Path

from clamp_bringup.cli.options import whole_number


def add_table_options(parser: ArgumentParser) -> None:
    table = parser.add_mutually_exclusive_group()
    table.add_argument("--task", metavar="NAME", help="one of the bundled tables (apple-bowl)")
    table.add_argument("--scene", type=Path, metavar="FILE", help="a table of your own")
    parser.add_argument(
        "--seed",
        type=whole_number,
        metavar="N",
        default=0,
        help="picks a task's layout, and the camera's noise",
    )
