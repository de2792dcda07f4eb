"""Plans the Embodied Agent Interface's VirtualHome tasks, and has its own evaluator score them."""

from argparse import ArgumentTypeError, Namespace
from dataclasses import replace
from functools import partial

from benchmarks import runs
from benchmarks.eai import table
from benchmarks.eai.answers import FORMATS
from benchmarks.eai.apart import apart
from benchmarks.eai.evaluator import Evaluator, write_responses
from benchmarks.eai.rows import TITLES, Row
from clamp_core.config import NO_MODEL, Models
from clamp_core.errors import InputError, suggest

_HALVES = {"development": (False,), "held-out": (True,), "all": (False, True)}
_HASH_SEEDS = 6
_GUIDE_TASKS = 40


def main() -> None:
    arguments = _arguments()
    kind, out = arguments.type, arguments.out
    journal = runs.Journal(out / "journals" / "verdicts.jsonl")
    evaluator = Evaluator(kind)
    prompts = evaluator.prompts()
    held_out = evaluator.is_held_out(list(prompts))

    def sample(half: str, count: int | None) -> dict[str, str]:
        parts = ([name for name in prompts if held_out[name] == side] for side in _HALVES[half])
        return {name: prompts[name] for name in sorted(n for part in parts for n in runs.evenly(part, count))}

    results = {}
    for name, count in arguments.rows.items():
        row = Row(kind, name, NO_MODEL if name == "none" else arguments.model, out, evaluator.system_prompt())
        if name == "trained":
            row = replace(row, guide=apart(partial(row.trained_guide, sample("development", _GUIDE_TASKS))))
        answers = apart(partial(row.answers, sample(arguments.half, count or arguments.sample)))
        responses = {task: answer["text"] for task, answer in answers.items()}
        print(f"Responses are in {write_responses(out, kind, f'clamp-{name}', responses)}", flush=True)
        first = evaluator.judge(responses, 0, journal)
        # The evaluator passes the required actions through a set, so their order depends on the hash seed.
        shuffled = {
            task: text
            for task, text in responses.items()
            if kind == "action_sequencing" and len(FORMATS[kind].read(prompts[task]).actions) > 1
        }
        seeds = [first, *(first | evaluator.judge(shuffled, seed, journal) for seed in range(1, _HASH_SEEDS))]
        results[TITLES[name]] = [
            table.Outcome(task, held_out[task], answer, [verdicts[task] for verdicts in seeds])
            for task, answer in answers.items()
        ]
    tables = {f"{kind}, with {arguments.model}: task success / executable, %": table.scores(results)}
    tables |= {f"Failures: {title}": table.failures(outcomes) for title, outcomes in results.items()}
    runs.report(out / f"{kind}.md", tables)


def _arguments() -> Namespace:
    parser = runs.parser_for("benchmarks.eai", __doc__)
    parser.add_argument("--type", choices=FORMATS, required=True)
    parser.add_argument("--model", default=Models.planner, metavar="NAME", help="or none")
    parser.add_argument(
        "--rows",
        nargs="+",
        type=_row,
        metavar="ROW[:N]",
        help=f"of {', '.join(TITLES)}; with N, on N tasks of each half. By default count, as in the planner",
    )
    parser.add_argument("--half", choices=_HALVES, default="all")
    parser.add_argument("--sample", type=runs.positive, metavar="N", help="only N tasks of each half")
    arguments = parser.parse_args()
    modelless = arguments.model.lower() == NO_MODEL
    arguments.rows = dict(arguments.rows or [("none" if modelless else "count", None)])
    if modelless and list(arguments.rows) != ["none"]:
        raise InputError("Every row but `none` needs a model. Name one with --model, or leave out --rows.")
    return arguments


def _row(text: str) -> tuple[str, int | None]:
    name, colon, count = text.partition(":")
    if name not in TITLES:
        raise ArgumentTypeError(f"there is no row '{name}'. {suggest(name, TITLES)}")
    return name, runs.positive(count) if colon else None


if __name__ == "__main__":
    runs.run(main)
