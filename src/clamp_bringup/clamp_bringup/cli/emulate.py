"""Stand in for an xArm controller and a camera, on loopback, until Ctrl-C."""

import logging
from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.cell.address import USUAL_PORT, Address
from clamp_core.errors import SetupError

log = logging.getLogger(__name__)

_FAULTS = ("collision", "estop", "disconnect", "silence", "gripper", "mode", "simulation", "none")
_FIRMWARES = {"2.7.103": (2, 7, 103), "1.11.100": (1, 11, 100)}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--task", metavar="NAME", default="apple-bowl", help="what is on the table (%(default)s)"
    )
    parser.add_argument("--seed", type=options.whole_number, metavar="N", default=0, help="picks the layout")
    parser.add_argument(
        "--port",
        type=options.whole_number,
        metavar="P",
        default=USUAL_PORT,
        help="any other takes P + 2 and P + 3 too (%(default)s)",
    )
    parser.add_argument(
        "--speed", type=options.duration, metavar="FACTOR", default=1.0, help="of simulated time, at most"
    )
    parser.add_argument(
        "--firmware", choices=_FIRMWARES, default="2.7.103", help="whose protocol to speak (%(default)s)"
    )
    parser.add_argument(
        "--inject", choices=_FAULTS, help="send a fault to the emulator that is running, and exit"
    )
    parser.add_argument(
        "--after",
        type=options.whole_number,
        metavar="N",
        default=0,
        help="as the Nth move or grip from now begins",
    )


def run(arguments: Namespace) -> Outcome:
    address = Address.parse(f"127.0.0.1:{arguments.port}")
    if arguments.inject:
        return _inject(address, arguments.inject, arguments.after)
    from clamp_sim.build import cell_for
    from clamp_sim.emulator.server import Emulator
    from clamp_sim.tasks import task_named

    task = task_named(arguments.task, arguments.seed)
    cell = cell_for(task, arguments.seed)
    emulator = Emulator(cell, address.port, arguments.speed, _FIRMWARES[arguments.firmware])
    with closing(emulator), suppress(KeyboardInterrupt):
        log.info('Listening. Try: clamp run "%s" --robot-ip %s', task.instruction, address)
        emulator.run()
    return Outcome("ok", "The emulator has stopped.", {"relations": emulator.status()["relations"]})


def _inject(address: Address, fault: str, after: int) -> Outcome:
    import urllib3

    try:
        urllib3.request(
            "POST",
            f"http://{address.host}:{address.camera_port}/fault/{fault}/{after}",
            timeout=5,
            retries=False,
        )
    except urllib3.exceptions.HTTPError as error:
        raise SetupError(
            f"No emulator is running at {address}. Start 'clamp emulate', or give its --port."
        ) from error
    return Outcome("ok", f"Sent the fault '{fault}'.")
