"""A folder of problems, and the plans for them: sampled from the model, or the user's own."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from clamp_core.errors import InputError
from clamp_core.files import read_pddl, read_text
from clamp_core.pictures import read_picture
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.progress import with_progress
from clamp_planner.lookahead.samples import Samples
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.pddl.syntax import read_nodes
from clamp_planner.planner import ConstrainedPlanner

log = logging.getLogger(__name__)

_PICTURES = (".png", ".jpg", ".jpeg")
_INSTRUCTION = ".instruction"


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
        files = (path.read_bytes() for path in (self.problem, self.picture, self.instruction) if path)
        return hashlib.sha256(b"\0".join([settings.encode(), *files])).hexdigest()


class _JournalLine(BaseModel):
    """A line of the journal."""

    digest: str
    objects: list[str]
    plans: list[list[list[str]]]
    hidden_state: list[float] | None


def examples_in(folder: Path) -> list[Example]:
    files = {(path.stem, path.suffix.lower()): path for path in _files(folder)}
    problems = [path for (_, suffix), path in files.items() if suffix == ".pddl" and not _is_domain(path)]
    if not problems:
        raise InputError(f"{folder} holds no problems. Put a .pddl file there for each.")
    return [
        Example(
            path,
            next((files[path.stem, suffix] for suffix in _PICTURES if (path.stem, suffix) in files), None),
            files.get((path.stem, _INSTRUCTION)),
        )
        for path in problems
    ]


def sampled(
    planner: ConstrainedPlanner,
    examples: Sequence[Example],
    count: int,
    seed: int,
    hidden_states: bool,
    journal: Path,
) -> list[Samples]:
    """Each task's plans go to the journal at once, and those already there are not sampled again."""
    for example in examples:
        planner.check(example.request(), ())
    settings = repr((planner.domain, planner.model and planner.model.name, count, seed, hidden_states))
    digests, entries = [example.digest(settings) for example in examples], _journal_entries(journal)
    if done := sum(digest in entries for digest in digests):
        log.info("Resuming: %d of %d problems are sampled already", done, len(examples))
    waiting = {
        digest: example for digest, example in zip(digests, examples, strict=True) if digest not in entries
    }
    log.info("Sampling %d plans for each of %d problems", count, len(waiting))
    for digest, example in with_progress(list(waiting.items()), "Sampling plans"):
        found = planner.sample(example.request(), count, seed + int(digest[:8], 16), hidden_states)
        if isinstance(found, PlanResult):
            log.warning("Leaving out %s: %s", example.problem.name, found.message)
            continue
        plans = [[[step.action, *step.arguments] for step in plan] for plan in found.plans]
        state = None if found.hidden_state is None else found.hidden_state.tolist()
        entries[digest] = _JournalLine(
            digest=digest, objects=list(found.objects), plans=plans, hidden_state=state
        )
        with journal.open("a") as file:
            # The line before may have been cut short.
            file.write(f"\n{entries[digest].model_dump_json()}")
    return [_samples(entries[digest]) for digest in digests if digest in entries]


def supplied(
    planner: ConstrainedPlanner, examples: Sequence[Example], folder: Path, hidden_states: bool
) -> list[Samples]:
    """A file belongs to the problem whose name it starts with: `p1.plan` and `p1.2.txt` to `p1.pddl`."""
    by_name = {example.problem.stem: example for example in examples}
    files: dict[Example, list[Path]] = {}
    others = (*_PICTURES, _INSTRUCTION, ".yaml", ".md")
    own = {example.problem.resolve() for example in examples}
    for path in _files(folder):
        if path.suffix.lower() in others or path.resolve() in own or _is_domain(path):
            continue
        parts = path.name.split(".")
        names = (".".join(parts[:count]) for count in range(len(parts), 0, -1))
        if (name := next((name for name in names if name in by_name), None)) is None:
            raise InputError(f"{path} belongs to no problem. Name the plan for NAME.pddl NAME.plan.")
        files.setdefault(by_name[name], []).append(path)
    if not files:
        raise InputError(f"{folder} holds no plans. Name the plan for NAME.pddl NAME.plan.")
    found = []
    for example, paths in with_progress(list(files.items()), "Reading plans"):
        request, plans = example.request(), [read_plan(read_pddl(path)) for path in paths]
        for path, plan in zip(paths, plans, strict=True):
            if (verdict := planner.check(request, plan)).status != "ok":
                raise InputError(f"{path} is no plan for {example.problem}. {verdict.message}")
        found.append(planner.as_samples(request, plans, hidden_states))
    return found


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Check the path.")
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))


def _is_domain(path: Path) -> bool:
    nodes = read_nodes(read_pddl(path)) if path.suffix.lower() == ".pddl" else []
    return any(item.head == "domain" for node in nodes for item in node.items[1:2])


def _journal_entries(journal: Path) -> dict[str, _JournalLine]:
    entries = {}
    for line in journal.read_bytes().split(b"\n") if journal.exists() else ():
        try:
            entry = _JournalLine.model_validate_json(line)
        except ValidationError:
            continue
        entries[entry.digest] = entry
    return entries


def _samples(entry: _JournalLine) -> Samples:
    plans = [[Step(action, tuple(arguments)) for action, *arguments in plan] for plan in entry.plans]
    return Samples(entry.objects, plans, None if entry.hidden_state is None else np.array(entry.hidden_state))
