"""Answers the prompts in one of the ways that the table compares."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from benchmarks.eai.answers import FORMATS
from benchmarks.eai.problem import DOMAIN, Problem
from benchmarks.runs import Journal, Record, digest, peak_megabytes
from benchmarks.unconstrained import written_freely
from clamp_core.config import NO_MODEL, Models
from clamp_planner.build import build_planner
from clamp_planner.guide import corpus
from clamp_planner.guide.file import read_guide, write_guide
from clamp_planner.guide.train import Training, train
from clamp_planner.models.protocol import Prompt
from clamp_planner.planner import ConstrainedPlanner

TITLES = {
    "unconstrained": "Unconstrained",
    "masks": "Masks",
    "count": "Masks + `count`",
    "trained": "Masks + trained guide",
    "none": "`--model none`",
}

_FREE_TOKENS = 256
_PLANS_A_TASK = 4


@dataclass(frozen=True)
class Row:
    kind: str
    name: str
    model: str
    out: Path
    system_prompt: str = ""
    guide: Path | None = None

    def answers(self, prompts: Mapping[str, str]) -> dict[str, Record]:
        """Meant for a process of its own, whose peak memory is then the row's."""
        planner = self._planner()
        journal = Journal(self.out / "journals" / f"{self.kind}_{self.name}.jsonl")
        keys = {name: self._inputs(text) for name, text in prompts.items()}
        if planner.model and not all(map(journal.get, keys.values())):
            planner.model.load()
        return {
            name: journal.once(keys[name], partial(self._answer, planner, text))
            for name, text in tqdm(prompts.items(), TITLES[self.name])
        }

    def trained_guide(self, prompts: Mapping[str, str]) -> Path:
        """Fitted to plans that the model writes for these prompts under the masks. It sees no verdict."""
        problems = {name: str(self._problem(text)) for name, text in prompts.items()}
        folder = self.out / "guides" / digest((self.model, DOMAIN.read_text(), problems))[:16]
        if not (path := folder.with_suffix(".safetensors")).exists():
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in problems.items():
                (folder / f"{name}.pddl").write_text(text)
            planner = self._planner()
            samples = [
                sample
                for example in tqdm(corpus.examples_in(folder), "Sampling plans for the guide")
                for sample in corpus.sampled(planner, [example], _PLANS_A_TASK, 0, False, folder / "journal")
            ]
            write_guide(train(samples, planner.domain, planner.model, Training()), path)
        return path

    def _inputs(self, prompt: str) -> tuple[object, ...]:
        if self.name == "unconstrained":
            return self.model, prompt
        return (
            self.model,
            prompt,
            DOMAIN.read_text(),
            str(self._problem(prompt)),
            self.guide and self.guide.name,
        )

    def _problem(self, prompt: str) -> Problem:
        return Problem(FORMATS[self.kind].read(prompt))

    def _planner(self) -> ConstrainedPlanner:
        logging.disable(logging.WARNING)
        planner = build_planner(Models(planner=self.model, reader=NO_MODEL), DOMAIN)
        if self.guide:
            return planner.with_decoding(guide=read_guide(self.guide))
        return planner.with_decoding(guide="none") if self.name == "masks" else planner

    def _answer(self, planner: ConstrainedPlanner, prompt: str) -> Record:
        start = time.perf_counter()
        if planner.model and self.name == "unconstrained":
            asked = Prompt(prompt, self.system_prompt)
            text = written_freely(planner.model, asked, _FREE_TOKENS, lambda written: "}" in written)
            record = {"text": text, "status": ""}
        else:
            form = FORMATS[self.kind]
            problem = Problem(task := form.read(prompt))
            result = planner.plan(problem.request(form.banned))
            text = form.write(task, problem, result.steps)
            record = {"text": text, "status": result.status, "message": result.message}
        return {**record, "seconds": time.perf_counter() - start, "megabytes": peak_megabytes()}
