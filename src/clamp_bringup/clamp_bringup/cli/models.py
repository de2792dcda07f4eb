"""Download the models ahead of time, for a robot that has no internet."""

import logging
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.models.cache import download

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    job = parser.add_subparsers(dest="job", required=True).add_parser(
        "download", help=__doc__, allow_abbrev=False
    )
    job.add_argument(
        "--to", type=Path, metavar="DIR", help="a folder to copy to the robot; default: this user's cache"
    )
    job.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print one JSON object and nothing else"
    )
    options.add_model_options(job, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    names = [name for name in options.models_from(arguments).local if not Path(name).is_dir()]
    if arguments.to:
        options.prepare_folder(arguments.to)
    for name in names:
        log.info("Downloading %s", name)
        download(name, arguments.to)
    if arguments.to:
        advice = f"copy {arguments.to} with 'cp -a', and set HF_HUB_CACHE to the copy and HF_HUB_OFFLINE=1"
    else:
        advice = "set HF_HUB_OFFLINE=1"
    return Outcome("ok", f"{len(names)} models are ready. To work offline, {advice}.", {"models": names})
