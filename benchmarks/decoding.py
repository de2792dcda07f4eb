"""Our decoding beside one forward pass, free generation and a grammar, on the same model and prompts."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import masks, tables
from clamp_core.config import NO_MODEL, Models
from clamp_core.models.cache import load_model
from clamp_core.plan import PlanRequest, PlanResult, Source
from clamp_planner.build import build_planner
from clamp_planner.decode.prompt import Briefing, briefing_for
from clamp_planner.decode.settings import GuideChoice
from clamp_planner.guide.file import read_guide
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.pddl.model import Problem
from clamp_planner.pddl.problem import read_problem
from clamp_planner.validate import validate

_SIZES = ((5, 3), (12, 5), (30, 10))
_SEEDS = 5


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
        self._speeds(tables.placements(5, 2, seed=99))
        for objects, goals in _SIZES:
            runs = [self._speeds(tables.placements(objects, goals, seed)) for seed in range(_SEEDS)]
            ours, passes, one_pass, generate, warm = map(median, zip(*runs, strict=True))
            over, under = [run[0] / run[2] for run in runs], [run[3] / run[0] for run in runs]
            yield [
                f"{objects}, {2 * goals}",
                f"{ours:.2f} s",
                f"{passes:g}",
                f"{one_pass:.2f} s",
                f"{median(over):.2f} (worst {max(over):.2f})",
                f"{generate:.1f} s",
                f"{median(under):.1f} (worst {min(under):.1f})",
                f"{warm:.2f} s",
            ]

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

    def _speeds(self, text: str) -> tuple[float, int, float, float, float]:
        import torch

        self.model.forget()
        ours = self._plan(text)
        problem, count = read_problem(Source(text, "problem"), self.domain), ours.stats.tokens
        # As in a replan: the same objects and goal, after the first step.
        moved = ours.steps[0].arguments[0]
        warm = self._plan(
            text.replace("(hand-empty)", f"(holding {moved})").replace(f"(on-table {moved})", "")
        )
        sentences = map(self._briefing(problem).sentences.of, ours.steps)
        tokens = self._prompt(problem) + self.model.encode("".join(f"{line}\n" for line in sentences))
        with torch.inference_mode():
            inputs = torch.tensor([tokens], device=self._weights.device)
            last = torch.arange(-count, 0, device=self._weights.device)
            forward = partial(self._weights, input_ids=inputs, logits_to_keep=last)
            # Reading one number waits for a GPU, without the cost of copying them all.
            one_pass = _timed(lambda: forward().logits[0, -1, 0].item())
        generate = _timed(lambda: self._generate(problem, min_new_tokens=count, max_new_tokens=count))
        return ours.stats.seconds, ours.stats.model_passes, one_pass, generate, warm.stats.seconds

    def _plan(self, text: str, **decoding: Any) -> PlanResult:
        return self._planner.with_decoding(**decoding).plan(PlanRequest(problem=Source(text, "problem")))

    def _prompt(self, problem: Problem) -> list[int]:
        return self.model.begin(self._briefing(problem).prompt)[0]

    def _briefing(self, problem: Problem) -> Briefing:
        return briefing_for(self.domain, self._planner.binding, problem, "", None)

    def _generate(self, problem: Problem, **options: Any) -> str:
        import torch

        prompt = torch.tensor([self._prompt(problem)], device=self._weights.device)
        written = self._weights.generate(input_ids=prompt, do_sample=False, **options)[0, prompt.shape[1] :]
        return str(self.model.tokenizer.decode(written, skip_special_tokens=True))


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
