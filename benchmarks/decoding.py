"""Our decoding beside one forward pass, free generation and a grammar, on the same model and prompts."""

import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from benchmarks import tables
from clamp_core.errors import InputError
from clamp_core.files import read_pddl
from clamp_core.model_cache import load_model, load_processor
from clamp_core.plan import PlanRequest, PlanResult, Source
from clamp_planner.decode.prompt import plan_prompt
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.goal.reader import GoalReader
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.model import Problem, objects_for
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.pddl.problem import read_problem
from clamp_planner.planner import ConstrainedPlanner, Decoding
from clamp_planner.validate import validate

_SIZES = ((5, 3), (12, 5), (30, 10))
_SEEDS = 5


class Bench:
    def __init__(self, name: str) -> None:
        self.domain = read_domain(read_pddl(BUNDLED_DOMAIN))
        self.model = HuggingFaceModel(name)
        self.model.load()
        self._weights = load_model("AutoModelForImageTextToText", name, "auto")
        self._tokenizer = load_processor(name).tokenizer
        self._planner = ConstrainedPlanner(
            self.domain, None, GoalReader(self.domain, {}, None), self.model, Decoding()
        )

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
        yield ["Decoding", "Reads as a plan", "Every step can be done", "Reaches the goal"]
        scores: dict[str, list[tuple[bool, bool, bool]]] = {
            "Unconstrained": [],
            "llguidance grammar": [],
            "CLAMP": [],
        }
        for seed in range(tasks):
            text = tables.placements((5, 12)[seed % 2], 1 + seed % 3, seed)
            problem, ours = read_problem(Source(text, "problem"), self.domain), self._plan(text)
            room = 2 * ours.stats.tokens + 16
            answers = (
                self._generate(problem, max_new_tokens=room),
                self._generate(problem, max_new_tokens=room, logits_processor=[self._grammar(problem)]),
                "".join(f"{step}\n" for step in ours.steps),
            )
            for marks, answer in zip(scores.values(), answers, strict=True):
                marks.append(self._marks(problem, answer))
        for name, marks in scores.items():
            yield [name, *(f"{sum(column)} of {tasks}" for column in zip(*marks, strict=True))]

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
        tokens = self._prompt(problem) + self.model.encode("".join(f"{step}\n" for step in ours.steps))
        with torch.inference_mode():
            inputs = torch.tensor([tokens], device=self._weights.device)
            last = torch.arange(-count, 0, device=self._weights.device)
            one_pass = _timed(lambda: self._weights(input_ids=inputs, logits_to_keep=last).logits.cpu())
        generate = _timed(lambda: self._generate(problem, min_new_tokens=count, max_new_tokens=count))
        return ours.stats.seconds, ours.stats.model_passes, one_pass, generate, warm.stats.seconds

    def _plan(self, text: str) -> PlanResult:
        return self._planner.plan(PlanRequest(problem=Source(text, "problem")))

    def _prompt(self, problem: Problem) -> list[int]:
        return self.model.begin(plan_prompt(self.domain, problem, "", None))[0]

    def _generate(self, problem: Problem, **options: Any) -> str:
        import torch

        prompt = torch.tensor([self._prompt(problem)], device=self._weights.device)
        written = self._weights.generate(input_ids=prompt, do_sample=False, **options)[0, prompt.shape[1] :]
        return str(self._tokenizer.decode(written, skip_special_tokens=True))

    def _grammar(self, problem: Problem) -> Callable[[Any, Any], Any]:
        """Allows exactly the lines that name an action and known objects of the right types."""
        import llguidance.hf
        import torch

        def line(name: str) -> str:
            slots = (
                objects_for(p, self.domain, problem.objects) for p in self.domain.actions[name].parameters
            )
            return " ".join([name, *(f"({'|'.join(names)})" for names in slots)])

        pattern = rf" ?(\(({'|'.join(map(line, self.domain.actions))})\)\n)+"
        tokenizer = llguidance.hf.from_tokenizer(self._tokenizer, eos_token=self.model.end_token)
        matcher = llguidance.LLMatcher(tokenizer, llguidance.LLMatcher.grammar_from_regex(pattern))
        start = len(self._prompt(problem))

        def masked(tokens: Any, scores: Any) -> Any:
            if tokens.shape[1] > start:
                matcher.consume_token(int(tokens[0, -1]))
            allowed = torch.tensor(list(matcher.compute_logit_bias()), device=scores.device) > 0
            return scores.masked_fill(~allowed[: scores.shape[1]], -torch.inf)

        return masked

    def _marks(self, problem: Problem, answer: str) -> tuple[bool, bool, bool]:
        """Lenient: a line that the token limit cut short is dropped, and so is whatever follows the goal."""
        try:
            steps = read_plan(Source(answer[: answer.rfind(")") + 1], "answer"))
        except InputError:
            steps = []
        reaches = any(validate(self.domain, problem, steps[: n + 1]).valid for n in range(len(steps)))
        return (
            bool(steps),
            reaches or (bool(steps) and not validate(self.domain, problem, steps).failed_step),
            reaches,
        )


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
