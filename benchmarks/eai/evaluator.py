"""The official evaluator, run as a program: its prompts, and its verdict on each response."""

import ast
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from benchmarks.outside import CHECKOUT, install, last_line
from benchmarks.runs import Journal
from clamp_core.errors import SetupError

REQUIREMENT = "eai-eval==1.0.5"
VENV = CHECKOUT / ".venv-eai"

_BATCH = 50
_REJECTIONS = {
    "has no prediction": "cannot be parsed",
    "has hallucination error": "unknown action or object",
    "has arguments number error": "wrong number of arguments",
}
_GOAL_MISSED = "goal not met"


class Verdict(NamedTuple):
    success: bool
    executable: bool
    cause: str = ""
    skipped_a_step: bool = False
    """The simulator found a step's effect there already."""
    counted: bool = True
    """The evaluator leaves out tasks whose own reference plan fails its goal test."""


class Evaluator:
    def __init__(self, kind: str) -> None:
        self._package = install(VENV, [REQUIREMENT]) / "virtualhome_eval"
        self._kind = kind

    def prompts(self) -> dict[str, str]:
        """Made afresh, since those in the wheel lack object ids, and then kept in the venv."""
        kept = VENV / f"{self._kind}_prompts.json"
        if not kept.exists():
            print("Generating the official prompts", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=VENV) as folder:
                complaint = self._call("generate_prompts", Path(folder), 0)
                if not (made := next(Path(folder).rglob("helm_prompt.json"), None)):
                    raise self._broken(complaint)
                made.rename(kept)
        return dict(sorted((p["identifier"], p["llm_prompt"]) for p in json.loads(kept.read_text())))

    def system_prompt(self) -> str:
        path = self._package / "evaluation" / self._kind / "prompts" / "system_setup.json"
        return str(json.loads(path.read_text())["system_prompt"]) if path.exists() else ""

    def is_held_out(self, identifiers: list[str]) -> dict[str, bool]:
        """Split over all 342 tasks, so that one which both types share falls in the same half for both."""
        tasks = json.loads((self._package / "resources" / "virtualhome" / "id2task.json").read_text())
        held_out = set(sorted(tasks)[1::2])
        return {name: name.removeprefix("scene_1_") in held_out for name in identifiers}

    def judge(self, responses: Mapping[str, str], seed: int, journal: Journal) -> dict[str, Verdict]:
        """A response that has been judged before is not run again."""
        keys = {name: (REQUIREMENT, self._kind, seed, name, text) for name, text in responses.items()}
        waiting = [name for name in responses if not journal.get(keys[name])]
        with tqdm(total=len(waiting), desc=f"Scoring, hash seed {seed}", disable=not waiting) as bar:
            while waiting:
                verdicts = self._judged({name: responses[name] for name in waiting[:_BATCH]}, seed)
                for name, verdict in verdicts.items():
                    journal.add(keys[name], verdict._asdict())
                    waiting.remove(name)
                bar.update(len(verdicts))
        return {name: Verdict(**journal.get(key) or {}) for name, key in keys.items()}

    def _judged(self, responses: Mapping[str, str], seed: int) -> dict[str, Verdict]:
        # A new folder each time, since the evaluator would reuse old verdicts.
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_responses(folder, self._kind, "batch", responses)
            complaint = self._call("evaluate_results", folder, seed)
            if self._kind == "action_sequencing":
                verdicts = read_action_log("".join(log.read_text() for log in folder.glob("logs/*.log")))
            else:
                details = next(folder.rglob("error_info.json"), None)
                verdicts = read_subgoal_details(json.loads(details.read_text())) if details else {}
        if not verdicts:
            raise self._broken(complaint)
        return verdicts

    def _call(self, mode: str, folder: Path, seed: int) -> str:
        """Returns its last complaint. It may fail at the end, dividing by a count of no goals."""
        options = [
            "--dataset",
            "virtualhome",
            "--eval-type",
            self._kind,
            "--mode",
            mode,
            "--num-workers",
            "1",
        ]
        done = subprocess.run(
            [VENV / "bin" / "eai-eval", *options, "--llm-response-path", ".", "--output-dir", "out"],
            cwd=folder,
            env={**os.environ, "PYTHONHASHSEED": str(seed), "PYTHONPATH": ""},
            capture_output=True,
            text=True,
        )
        if done.returncode < 0:
            raise SetupError(
                f"The evaluator was ended by signal {-done.returncode}. The same command resumes."
            )
        return last_line(done.stderr)

    def _broken(self, complaint: str) -> SetupError:
        return SetupError(f"The evaluator failed: {complaint}\nDelete {VENV} to have it installed again.")


def write_responses(folder: Path, kind: str, name: str, responses: Mapping[str, str]) -> Path:
    """Where the evaluator looks, given `--llm-response-path folder`."""
    path = folder / "virtualhome" / kind / f"{name}_outputs.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    entries = [{"identifier": identifier, "llm_output": text} for identifier, text in responses.items()]
    path.write_text(json.dumps(entries, indent=1))
    return path


def read_action_log(log: str) -> dict[str, Verdict]:
    """Only the log says which tasks succeeded. If it ends early, its last response caused a crash."""
    body, finished, _ = log.partition("Program number:")
    _, *parts = re.split(r"Task is .*, file_id is (\w+)\n", body)
    verdicts = {name: _action_verdict(text) for name, text in zip(parts[::2], parts[1::2], strict=True)}
    if verdicts and not finished:
        verdicts[parts[-2]] = Verdict(False, False, "crashes the evaluator")
    return verdicts


def _action_verdict(log: str) -> Verdict:
    if "did not pass gold test" in log:
        return Verdict(False, False, counted=False)
    if cause := next((cause for phrase, cause in _REJECTIONS.items() if phrase in log), ""):
        return Verdict(False, False, cause)
    if "Goals all satisfied" not in log:
        return Verdict(False, True, "same as the reference plan, so not scored")
    errors = re.findall(r"Encounter error: (\w+)", log)
    success, executable = "EVERYTHING SUCCEED!" in log, "Executable!" in log
    cause = "" if success else _GOAL_MISSED if executable else _in_words(errors[-1])
    return Verdict(success, executable, cause, "ADDITIONAL_STEP" in errors)


def read_subgoal_details(details: Mapping[str, Mapping[str, str | None]]) -> dict[str, Verdict]:
    return {name: _subgoal_verdict(info) for name, entry in details.items() if (info := entry["info"])}


def _subgoal_verdict(info: str) -> Verdict:
    outcome, detail, *_ = ast.literal_eval(info)
    skipped = "ADDITIONAL_STEP" in info
    if outcome in ("Correct", "GoalUnreachable"):
        return Verdict(outcome == "Correct", True, "" if outcome == "Correct" else _GOAL_MISSED, skipped)
    if outcome == "Runtime":
        return Verdict(False, False, _in_words(re.findall(r"'error_type': \['(\w+)'", info)[-1]), skipped)
    if isinstance(detail, str) and "Unknown primitive" in detail:
        return Verdict(False, False, "the evaluator cannot parse its own goal")
    return Verdict(
        False, False, "cannot be parsed" if outcome == "NotParseable" else "unknown action or object"
    )


def _in_words(error: str) -> str:
    return error.lower().replace("_", " ")
