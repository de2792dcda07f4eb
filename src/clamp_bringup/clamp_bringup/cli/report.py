"""Make one self-contained HTML page about a run."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.files import write_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="RUN", help="its folder; default: the latest")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new file; default: report.html in RUN")
    parser.add_argument("--config", type=Path, metavar="FILE", help="a cell's settings, for records.folder")
    options.add_records_option(parser)


def run(arguments: Namespace) -> Outcome:
    from clamp_core.cell.settings import read_cell_config
    from clamp_executor.records.format import default_folder
    from clamp_executor.records.reading import latest_run, read_run
    from clamp_executor.records.report import report_of

    configured = read_cell_config(arguments.config).records.folder if arguments.config else None
    root = arguments.records or configured or default_folder()
    folder = arguments.folder or latest_run(root)
    if not folder.exists() and (root / folder).exists():
        folder = root / folder
    record = read_run(folder)
    if arguments.out:
        options.require_new(arguments.out)
    page = arguments.out or folder / "report.html"
    write_text(page, report_of(record))
    if record.header_lost:
        message = f"Saved {page}, from the run's events alone: its run.json is damaged or missing."
    else:
        message = f"Saved {page}, about the run that began at {record.header.started}."
    return Outcome("ok", message, {"report": str(page), "record": str(folder)})
