"""A folder of problems, and the plans for them: sampled from the model, or the user's own."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clamp_core.errors import InputError
from clamp_core.files import read_pddl, read_text
from clamp_core.pictures import read_picture
from clamp_core.plan import PlanRequest, PlanResult
from clamp_core.progress import with_progress
from clamp_planner.guide.journal import append_to_journal, read_journal
from clamp_planner.lookahead.samples import Samples
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.pddl.syntax import read_nodes
from clamp_planner.planner import ConstrainedPlanner

log = logging.getLogger(__name__)

_PICTURES = (".png", ".jpg", ".jpeg")
_INSTRUCTION = ".instruction"
_NOT_PLANS = (*_PICTURES, _INSTRUCTION, ".yaml", ".md")


@dataclass(frozen=True)
class Example:
    """`NAME.pddl`, and optionally `NAME.png` or `NAME.jpg` and `NAME.instruction`."""

    problem: Path
    picture: Path | None
    instruction: Path | None

    def request(self) -> PlanRequest:
        return PlanRequest(
            read_text(self.instruction).strip() if self.instruction else "",
            problem=read_pddl(self.problem),
            image=np.array(read_picture(self.picture).convert("RGB")) if self.picture else None,
        )

    def digest(self, settings: str) -> str:
        """Identifies the example's files and the settings, so that a change to either is sampled afresh."""
        files = (path.read_bytes() for path in (self.problem, self.picture, self.instruction) if path)
        return hashlib.sha256(b"\0".join([settings.encode(), *files])).hexdigest()


def examples_in(folder: Path) -> list[Example]:
    """Returns the folder's problems in the order of their names. Raises `InputError` if it has none."""
    files = {(path.stem, path.suffix.lower()): path for path in _files(folder)}
    problems = [path for (_, suffix), path in files.items() if suffix == ".pddl" and not _is_domain(path)]
    if not problems:
        raise InputError(f"{folder} holds no problems. Put a .pddl file there for each.")
    examples = []
    for path in problems:
        pictures = (files[path.stem, suffix] for suffix in _PICTURES if (path.stem, suffix) in files)
        examples.append(Example(path, next(pictures, None), files.get((path.stem, _INSTRUCTION))))
    return examples


def sampled(
    planner: ConstrainedPlanner,
    examples: Sequence[Example],
    count: int,
    seed: int,
    hidden_states: bool,
    journal: Path,
) -> list[Samples]:
    """Draws `count` plans for each example. One that has no plan is left out with a warning.

    Each task's plans go to the journal at once, and those already there are not sampled again.
    """
    # A faulty problem is reported now, and not after hours of sampling.
    for example in examples:
        planner.check(example.request(), ())
    settings = repr((planner.domain, planner.model and planner.model.name, count, seed, hidden_states))
    digests = [example.digest(settings) for example in examples]
    entries = read_journal(journal)
    done = [digest for digest in digests if digest in entries]
    if done:
        log.info("Resuming: %d of %d problems are sampled already", len(done), len(examples))
    waiting = {
        digest: example for digest, example in zip(digests, examples, strict=True) if digest not in entries
    }
    log.info("Sampling %d plans for each of %d problems", count, len(waiting))
    for digest, example in with_progress(list(waiting.items()), "Sampling plans"):
        own_seed = seed + int(digest[:8], base=16)
        found = planner.sample(example.request(), count, own_seed, hidden_states)
        if isinstance(found, PlanResult):
            log.warning("Leaving out %s: %s", example.problem.name, found.message)
            continue
        append_to_journal(journal, digest, found)
        entries[digest] = found
    return [entries[digest] for digest in digests if digest in entries]


def supplied(
    planner: ConstrainedPlanner, examples: Sequence[Example], folder: Path, hidden_states: bool
) -> list[Samples]:
    """Reads the user's own plans from the folder. A stray file or an invalid plan raises `InputError`."""
    found = []
    for example, paths in with_progress(list(_plan_files(examples, folder).items()), "Reading plans"):
        request = example.request()
        plans = [read_plan(read_pddl(path)) for path in paths]
        for path, plan in zip(paths, plans, strict=True):
            verdict = planner.check(request, plan)
            if verdict.status != "ok":
                raise InputError(f"{path} is no plan for {example.problem}. {verdict.message}")
        found.append(planner.as_samples(request, plans, hidden_states))
    return found


def _plan_files(examples: Sequence[Example], folder: Path) -> dict[Example, list[Path]]:
    """A file belongs to the problem whose name it starts with: `p1.plan` and `p1.2.txt` to `p1.pddl`."""
    by_name = {example.problem.stem: example for example in examples}
    problems = {example.problem.resolve() for example in examples}
    files: dict[Example, list[Path]] = {}
    for path in _files(folder):
        if path.suffix.lower() in _NOT_PLANS or path.resolve() in problems or _is_domain(path):
            continue
        parts = path.name.split(".")
        longest_first = [".".join(parts[:count]) for count in range(len(parts), 0, -1)]
        owners = [by_name[name] for name in longest_first if name in by_name]
        if not owners:
            raise InputError(f"{path} belongs to no problem. Name the plan for NAME.pddl NAME.plan.")
        files.setdefault(owners[0], []).append(path)
    if not files:
        raise InputError(f"{folder} holds no plans. Name the plan for NAME.pddl NAME.plan.")
    return files


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Check the path.")
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))


def _is_domain(path: Path) -> bool:
    nodes = read_nodes(read_pddl(path)) if path.suffix.lower() == ".pddl" else []
    return any(item.head == "domain" for node in nodes for item in node.items[1:2])
