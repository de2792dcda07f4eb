"""Our decoding beside one forward pass, free generation and a grammar, on the same model and prompts.

On a CPU, times are the process's CPU seconds. On a GPU they are by the clock.
"""

import time
import tracemalloc
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple, TypeVar

from benchmarks import masks, runs, tables
from benchmarks.host_share import CROWDED, host_share
from benchmarks.markdown import print_table
from clamp_core.config import NO_MODEL, Models
from clamp_core.models.cache import load_model
from clamp_core.plan import PlanRequest, PlanResult, Source
from clamp_planner.build import build_planner
from clamp_planner.decode.prompt import Briefing, briefing_for
from clamp_planner.decode.settings import GuideChoice
from clamp_planner.guide.file import read_guide
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.models.protocol import Passage
from clamp_planner.pddl.model import Problem
from clamp_planner.pddl.on_request import narrowed
from clamp_planner.pddl.problem import read_problem
from clamp_planner.validate import validate

# Objects and goals.
_SIZES = ((5, 3), (12, 5), *CROWDED)
_SEEDS = 5
# Among more objects, `generate` takes a minute for each task.
_MOST_OBJECTS_GENERATED = 30

Result = TypeVar("Result")


class Speed(NamedTuple):
    """Of one task. Times are in seconds."""

    cold: float
    passes: int
    one_pass: float
    """Over the same prompt and plan."""
    warm: float
    """A replan after the first step."""
    tokens: int


class Bench:
    def __init__(self, name: str) -> None:
        self.model = HuggingFaceModel(name)
        self._planner = replace(build_planner(Models(planner=NO_MODEL, reader=NO_MODEL)), model=self.model)
        self.domain = self._planner.domain
        self.model.load()
        self._weights = load_model("AutoModelForImageTextToText", name, "auto")

    def speed(self) -> Iterator[list[str]]:
        yield [
            "Objects, steps",
            "Ours, cold",
            "Passes",
            "One pass",
            "Ours / one pass",
            "`generate`",
            "`generate` / ours",
            "Ours, warm",
        ]
        for objects, goals in _SIZES:
            speeds = self.speeds(objects, goals)
            cold, passes, one_pass, warm, _ = map(median, zip(*speeds, strict=True))
            ratios = [speed.cold / speed.one_pass for speed in speeds]
            is_generated = objects <= _MOST_OBJECTS_GENERATED
            yield [
                f"{objects}, {2 * goals}",
                f"{cold:.2f} s",
                f"{passes:g} (worst {max(speed.passes for speed in speeds)})",
                f"{one_pass:.2f} s",
                f"{median(ratios):.2f} (worst {max(ratios):.2f})",
                *(self._beside_generate(objects, goals, speeds) if is_generated else ["", ""]),
                f"{warm:.2f} s",
            ]

    def speeds(self, objects: int, goals: int) -> list[Speed]:
        """One for each seed, after a small task that warms the libraries up."""
        self._speed(tables.placements(5, 2, seed=99))
        return [self._speed(tables.placements(objects, goals, seed)) for seed in range(_SEEDS)]

    def order(self, objects: int = 30, goals: int = 10) -> Iterator[list[str]]:
        """How likely the model finds the plans that each way of choosing the order gives."""
        yield ["The order is chosen", "Passes", "Log-probability of the plan, mean"]
        ways = {
            "by the model, afresh at each choice": self._planner.with_decoding(order_block=1),
            "by the model, in blocks": self._planner,
            "by the search": replace(self._planner, model=None),
        }
        sources = [Source(tables.placements(objects, goals, seed), "problem") for seed in range(2 * _SEEDS)]
        for name, planner in ways.items():
            results = [planner.plan(PlanRequest(problem=source)) for source in sources]
            passes = median(result.stats.model_passes for result in results)
            yield [name, f"{passes:g}", f"{mean(map(self._log_probability, sources, results)):.1f}"]

    def validity(self, tasks: int = 20) -> Iterator[list[str]]:
        yield ["Decoding", "Every step can be done", "Reaches the goal", "Passes through the goal"]
        writer, names = (
            masks.MaskedWriter(self.model, self.domain),
            ("Unconstrained", "llguidance grammar", "CLAMP"),
        )
        scores: dict[str, list[tuple[bool, bool, bool]]] = {name: [] for name in names}
        for seed in range(tasks):
            text = tables.placements((5, 12)[seed % 2], 1 + seed % 3, seed)
            problem, ours = read_problem(Source(text, "problem"), self.domain), self._plan(text).steps
            prompt = self._briefing(problem).prompt
            theirs = (
                masks.steps_in(writer.write(mask, problem, prompt, len(ours) + 3))
                for mask in ("none", "visibility")
            )
            for name, steps in zip(names, (*theirs, ours), strict=True):
                verdicts = [validate(self.domain, problem, steps[:end]) for end in range(len(steps) + 1)]
                doable = bool(steps) and not verdicts[-1].failed_step
                scores[name].append((doable, verdicts[-1].valid, any(verdict.valid for verdict in verdicts)))
        for name, marks in scores.items():
            yield [name, *(f"{sum(column)} of {tasks}" for column in zip(*marks, strict=True))]

    def guide_cost(self, file: Path) -> Iterator[list[str]]:
        """At 30 objects. Memory is Python's peak, in runs of their own, since tracing is slow."""
        yield ["Guide", "Decoding", "Over no guide", "Memory added"]
        texts = [tables.placements(30, 10, seed) for seed in range(_SEEDS)]
        guides: dict[str, GuideChoice] = {"none": "none", "count": "count", "trained": read_guide(file)}
        seconds: dict[str, list[float]] = {name: [] for name in guides}
        for text, (name, guide) in product(texts, guides.items()):
            self.model.forget()
            seconds[name].append(self._plan(text, guide=guide).stats.seconds)
        peaks = {}
        for name in guides:
            tracemalloc.start()
            self._plan(texts[0], guide=read_guide(file) if name == "trained" else name)
            peaks[name] = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            ratio = sum(seconds[name]) / sum(seconds["none"])
            yield [
                name,
                f"{median(seconds[name]):.2f} s",
                f"{ratio - 1:+.0%}",
                f"{peaks[name] - peaks['none']:.1f} MB",
            ]

    def _speed(self, text: str) -> Speed:
        import torch

        self.model.forget()
        ours, cold = self._timed(partial(self._plan, text))
        # As in a replan: the same objects and goal, after the first step.
        moved = ours.steps[0].arguments[0]
        later = text.replace("(hand-empty)", f"(holding {moved})").replace(f"(on-table {moved})", "")
        _, warm = self._timed(partial(self._plan, later))
        problem = read_problem(Source(text, "problem"), self.domain)
        tokens = self._prompt(problem) + self._plan_tokens(problem, ours)
        with torch.inference_mode():
            inputs = torch.tensor([tokens], device=self._weights.device)
            last = torch.arange(-ours.stats.tokens, 0, device=self._weights.device)
            forward = partial(self._weights, input_ids=inputs, logits_to_keep=last)
            # Reading one number waits for a GPU, without the cost of copying them all.
            _, one_pass = self._timed(lambda: forward().logits[0, -1, 0].item())
        return Speed(cold, ours.stats.model_passes, one_pass, warm, ours.stats.tokens)

    def _beside_generate(self, objects: int, goals: int, speeds: list[Speed]) -> list[str]:
        seconds = []
        for seed, speed in enumerate(speeds):
            problem = read_problem(Source(tables.placements(objects, goals, seed), "problem"), self.domain)
            as_many = {"min_new_tokens": speed.tokens, "max_new_tokens": speed.tokens}
            seconds.append(self._timed(partial(self._generate, problem, **as_many))[1])
        ratios = [theirs / speed.cold for theirs, speed in zip(seconds, speeds, strict=True)]
        return [f"{median(seconds):.1f} s", f"{median(ratios):.1f} (worst {min(ratios):.1f})"]

    def _log_probability(self, source: Source, result: PlanResult) -> float:
        problem = read_problem(source, self.domain)
        answer = self.model.answer(self._briefing(problem).prompt)
        return float(answer.likelihoods([Passage(self._plan_tokens(problem, result), 0)])[0])

    def _plan_tokens(self, problem: Problem, result: PlanResult) -> list[int]:
        sentences = map(self._briefing(problem).sentences.of, result.steps)
        return self.model.encode("".join(f"{line}\n" for line in sentences))

    def _timed(self, work: Callable[[], Result]) -> tuple[Result, float]:
        clock = time.process_time if self._weights.device.type == "cpu" else time.perf_counter
        start = clock()
        result = work()
        return result, clock() - start

    def _plan(self, text: str, **decoding: Any) -> PlanResult:
        return self._planner.with_decoding(**decoding).plan(PlanRequest(problem=Source(text, "problem")))

    def _prompt(self, problem: Problem) -> list[int]:
        return self.model.begin(self._briefing(problem).prompt)[0]

    def _briefing(self, problem: Problem) -> Briefing:
        """The planner's own, which leaves out the actions that count only on request."""
        return briefing_for(narrowed(self.domain), self._planner.binding, problem, "", None)

    def _generate(self, problem: Problem, **options: Any) -> str:
        import torch

        prompt = torch.tensor([self._prompt(problem)], device=self._weights.device)
        written = self._weights.generate(input_ids=prompt, do_sample=False, **options)[0, prompt.shape[1] :]
        return str(self.model.tokenizer.decode(written, skip_special_tokens=True))


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.decoding", description=__doc__)
    parser.add_argument("--model", default=Models.planner, help="a vision-language model")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="its host's share is timed too")
    parser.add_argument("--only", nargs="+", choices=["speed", "order", "host"])
    arguments = parser.parse_args()
    bench = cache(partial(Bench, arguments.model))
    parts = {
        "speed": lambda: bench().speed(),
        "order": lambda: bench().order(),
        "host": lambda: host_share(arguments.model, arguments.beside),
    }
    for name, rows in parts.items():
        if name in (arguments.only or parts):
            print_table(rows())


if __name__ == "__main__":
    runs.run(main)
