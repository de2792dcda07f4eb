"""What the public benchmarks' commands share: options, errors, a journal to resume from, and the report."""

import hashlib
import json
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.markdown import print_table
from clamp_core.errors import ClampError

Item = TypeVar("Item")
Record = dict[str, Any]

_BAD_INPUT, _INTERRUPTED = 2, 130


def parser_for(package: str, description: str | None) -> ArgumentParser:
    parser = ArgumentParser(prog=f"python -m {package}", description=description, allow_abbrev=False)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for results; the same command resumes there"
    )
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def run(main: Callable[[], None]) -> None:
    """Ends an expected failure with its message alone."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        main()
    except (ClampError, OSError) as error:
        fix = ". Check the path and its permissions." if isinstance(error, OSError) else ""
        print(f"{error}{fix}", file=sys.stderr)
        sys.exit(_BAD_INPUT)
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes.", file=sys.stderr)
        sys.exit(_INTERRUPTED)


class Journal:
    """Results on disk, each under a digest of what it depends on, so that a changed input is run again."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._records: dict[str, Record] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            try:
                key, record = json.loads(line)
            except ValueError:
                continue
            self._records[key] = record

    def get(self, inputs: object) -> Record | None:
        return self._records.get(digest(inputs))

    def add(self, inputs: object, record: Record) -> Record:
        self._records[digest(inputs)] = record
        with self._path.open("a") as file:
            # The line before may have been cut short.
            file.write(f"\n{json.dumps([digest(inputs), record])}")
        return record

    def once(self, inputs: object, work: Callable[[], Record]) -> Record:
        return self.get(inputs) or self.add(inputs, work())


def digest(inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def evenly(items: Sequence[Item], count: int | None) -> list[Item]:
    """A fixed sample, or everything."""
    count = min(count or len(items), len(items))
    return [items[number * len(items) // count] for number in range(count)]


def peak_megabytes() -> float:
    """From /proc, since the peak that `getrusage` gives starts from the parent's."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def report(path: Path, tables: Mapping[str, Iterable[list[str]]]) -> None:
    """Writes each table under its heading, and prints the same."""
    with redirect_stdout(text := StringIO()):
        for heading, rows in tables.items():
            print(f"## {heading}\n")
            print_table(rows)
    path.write_text(text.getvalue(), encoding="utf-8")
    print(f"{text.getvalue()}Written to {path}")
