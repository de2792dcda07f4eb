"""The papers' ablation ladder, on one model and held-out tasks. Prints Markdown tables.

Make the folders with `benchmarks.tidying` or `clamp guide scenes`, or bring your own, and the guide with
`clamp guide train`. A `NAME.yaml` beside a problem gives the sensible place of each thing.
"""

import logging
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import yaml
from scipy.stats import binomtest
from tqdm import tqdm

from benchmarks import masks, programs, sense, tidying
from benchmarks.markdown import print_table
from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest, PlanResult
from clamp_planner.build import build_planner
from clamp_planner.decode.prompt import briefing_for
from clamp_planner.decode.settings import Decoding
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.guide import corpus
from clamp_planner.guide.file import read_guide
from clamp_planner.guide.online import OnlinePlanner
from clamp_planner.lookahead.adapt import adapt
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.pddl.model import Domain, Problem
from clamp_planner.pddl.problem import read_problem
from clamp_planner.planner import ConstrainedPlanner
from clamp_planner.validate import validate

Rungs = dict[str, Callable[[PlanRequest], PlanResult]]

_WEAK = dict(
    zip(("Unconstrained", "Syntax", "+ visibility", "+ executability"), get_args(masks.Mask), strict=True)
)
_SPARE_STEPS = 2
_COLUMNS = ("Format", "Entities", "Executable", "Goal", "Sensible place", "Length / optimal", "Seconds")


class Marks(NamedTuple):
    well_formed: bool
    known_entities: bool
    executable: bool
    reaches_goal: bool
    sensible: Sequence[bool]
    """For each thing that has a labelled place."""
    over_optimal: float
    seconds: float


def strong_rungs(planner: ConstrainedPlanner, arguments: Namespace) -> Rungs:
    rungs: Rungs = {"+ reachability": planner.with_decoding(guide="none").plan, "+ `count`": planner.plan}
    if arguments.guide:
        guide = read_guide(arguments.guide)
        rungs["+ trained"] = planner.with_decoding(guide=replace(guide, conditioning=None)).plan
        if guide.conditioning:
            rungs["+ image"] = planner.with_decoding(guide=guide).plan
        if arguments.adapt_on:
            with tempfile.TemporaryDirectory() as folder:
                examples = corpus.examples_in(arguments.adapt_on)
                samples = corpus.sampled(planner, examples, 4, 0, False, Path(folder, "journal"))
            update = adapt(guide, samples, planner.domain, planner.model)
            rungs[f"+ adapted to the domain ({'kept' if update.kept else 'dropped'})"] = (
                planner.with_decoding(guide=update.guide).plan
            )
        if arguments.adapt:
            rungs["+ adapted to each request"] = planner.with_decoding(guide=guide, adapt_samples=8).plan
            rungs["+ adapted online"] = OnlinePlanner(planner, guide).plan
    return rungs | {"`--model none`": replace(planner, model=None).plan}


def ladder(planner: ConstrainedPlanner, rungs: Rungs, arguments: Namespace) -> Iterator[list[str]]:
    model = planner.model
    assert isinstance(model, HuggingFaceModel), "the weaker rungs need full logits, and so a local model"
    writer = masks.MaskedWriter(model, planner.domain)
    weak = _WEAK if arguments.weak else {}
    results: dict[str, list[Marks]] = {}
    for example in tqdm(corpus.examples_in(arguments.tasks), "Tasks"):
        if not (best := programs.optimal(arguments.domain, example.problem, 60).plan):
            continue
        request = example.request()
        problem = read_problem(read_pddl(example.problem), planner.domain)
        prompt = briefing_for(
            planner.domain, planner.binding, problem, request.instruction, request.image
        ).prompt
        labels = example.problem.with_suffix(".yaml")
        belongs = yaml.safe_load(labels.read_text()) if labels.exists() else {}
        limit = len(best) + arguments.slack + _SPARE_STEPS
        writers = {name: partial(writer.write, mask, problem, prompt, limit) for name, mask in weak.items()}
        writers |= {name: partial(_text, plan, request) for name, plan in rungs.items()}
        for name, write in writers.items():
            # Each rung starts with its prompt, and nothing after it, in the cache.
            own_prompt = masks.in_pddl(prompt, planner.domain) if name in weak else prompt
            model.answer(own_prompt).score([model.end_token], [0])
            start = time.perf_counter()
            text = write()
            seconds = time.perf_counter() - start
            results.setdefault(name, []).append(
                _marks(planner.domain, problem, belongs, text, len(best), seconds)
            )
    count = len(next(iter(results.values())))
    yield [f"{count} tasks", *_COLUMNS]
    for name, marks in results.items():
        *checks, sensible, lengths, times = zip(*marks, strict=True)
        placed = list(chain(*sensible))
        lengths_of_valid = [length for length in lengths if length]
        yield [
            name,
            *map(share, checks),
            share(placed) if placed else "",
            average(lengths_of_valid),
            average(times),
        ]


def sensible_choices(rungs: Rungs) -> Iterator[list[str]]:
    tasks = list(sense.tasks())
    chosen: dict[str, list[bool]] = {name: [] for name in rungs}
    for request, sensible in tqdm(tasks, "Sense"):
        for name, plan in rungs.items():
            chosen[name].append(plan(request).steps[-1].arguments[-1] == sensible)
    yield [f"{len(tasks)} tasks", "Sensible place"]
    yield from ([name, share(right)] for name, right in chosen.items())


def share(outcomes: Sequence[bool]) -> str:
    """Per cent, with Wilson's 95% interval."""
    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{100 * np.mean(outcomes):.0f} ({100 * low:.0f} to {100 * high:.0f})"


def average(values: Sequence[float]) -> str:
    """With the normal 95% interval of the mean."""
    if len(values) < 2:
        return "".join(f"{value:.2f}" for value in values)
    return f"{np.mean(values):.2f} ± {1.96 * np.std(values, ddof=1) / len(values) ** 0.5:.2f}"


def _text(plan: Callable[[PlanRequest], PlanResult], request: PlanRequest) -> str:
    return "\n".join(map(str, plan(request).steps))


def _marks(
    domain: Domain, problem: Problem, belongs: Mapping[str, str], text: str, optimal: int, seconds: float
) -> Marks:
    """Each check includes those before it."""
    steps, actions = masks.steps_in(text), domain.actions
    well_formed = bool(steps) and masks.is_only_steps(text)
    well_formed &= all(
        s.action in actions and len(s.arguments) == len(actions[s.action].parameters) for s in steps
    )
    known = well_formed and all(name in problem.objects for step in steps for name in step.arguments)
    verdict = validate(domain, problem, steps)
    reaches = known and verdict.valid
    return Marks(
        well_formed,
        known,
        known and not verdict.failed_step,
        reaches,
        [reaches and right for right in tidying.sensible(belongs, steps)],
        len(steps) / optimal if reaches else 0,
        seconds,
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=Models.planner)
    parser.add_argument("--domain", type=Path, default=BUNDLED_DOMAIN)
    parser.add_argument("--tasks", type=Path, metavar="DIR", help="held-out problems, each with its :goal")
    parser.add_argument("--guide", type=Path, metavar="FILE")
    parser.add_argument("--adapt-on", type=Path, metavar="DIR", help="problems for adapting to the domain")
    parser.add_argument("--slack", type=int, default=1)
    parser.add_argument("--untidy", action="store_true", help="admit plans with needless steps")
    parser.add_argument(
        "--no-weak", dest="weak", action="store_false", help="leave out the four weaker rungs"
    )
    parser.add_argument(
        "--no-adapt", dest="adapt", action="store_false", help="leave out adapting by request and online"
    )
    parser.add_argument(
        "--no-sense", dest="sense", action="store_false", help="leave out the common-sense tasks"
    )
    arguments = parser.parse_args()
    # Each task has both a goal and an instruction, of which the planner would warn every time.
    logging.disable(logging.WARNING)
    decoding = Decoding(slack=arguments.slack, tidy=not arguments.untidy)
    planner = build_planner(Models(planner=arguments.model, reader=NO_MODEL), arguments.domain, decoding)
    rungs = strong_rungs(planner, arguments)
    if arguments.tasks:
        print_table(ladder(planner, rungs, arguments))
    if arguments.sense and arguments.domain == BUNDLED_DOMAIN:
        print_table(sensible_choices(rungs))


if __name__ == "__main__":
    main()
