"""The logits processor under transformers' own `generate`, with a model whose weights are random."""

import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from tokenizers import decoders
from transformers import LlamaConfig, LlamaForCausalLM, LogitsProcessor

from clamp_core.plan import Source
from clamp_planner import InputError, PlanLogitsProcessor, RefusalError
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.pddl.rules import read_rules
from clamp_planner.validate import validate
from tests.clamp_planner.models.test_huggingface import byte_tokenizer
from tests.support import ROOT, parsed

DOMAIN = (ROOT / "examples/rounds/rounds.pddl").read_text()
WARD = (ROOT / "examples/rounds/ward.pddl").read_text()
OTHER = WARD.replace("(inspected lab) (inspected store)", "(inspected hall) (inspected dock)")
RULES = "(always (>= (charge rover) 12))"


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = byte_tokenizer()
    tokenizer.backend_tokenizer.decoder = decoders.ByteLevel()
    tokenizer.padding_side = "left"
    tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


@pytest.fixture(scope="module")
def generate(tokenizer):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    tokens = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": tokenizer.eos_token_id}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes, **tokens)).eval()

    def run(valid, prompts, before=(), **options):
        inputs = tokenizer(prompts, return_tensors="pt", padding=True, return_token_type_ids=False)
        options = {"max_new_tokens": valid.max_new_tokens, **options}
        output = model.generate(**inputs, logits_processor=[*before, valid], **options)
        texts = tokenizer.batch_decode(output[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        return texts, valid.plans(output)

    return run


def is_valid(text, problem_text):
    domain, problem = parsed(DOMAIN, problem_text)
    problem = replace(problem, rules=read_rules(Source(RULES, "rules"), domain, problem.objects))
    return validate(domain, problem, read_plan(Source(text, "plan"))).valid


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"do_sample": True, "temperature": 5.0, "num_return_sequences": 4},
        {"do_sample": True, "top_k": 1, "top_p": 0.1},
        {"num_beams": 3, "num_return_sequences": 2},
        {"num_beams": 3, "do_sample": True},
        {"min_new_tokens": 300, "no_repeat_ngram_size": 2, "repetition_penalty": 9.0},
        {"prompt_lookup_num_tokens": 4},
    ],
    ids=str,
)
def test_every_way_of_generating_gives_valid_plans(tokenizer, generate, options):
    problems = [WARD] if "prompt_lookup_num_tokens" in options else [WARD, OTHER]
    valid = PlanLogitsProcessor(tokenizer, DOMAIN, problems, RULES, horizon=8)
    # The second call shows that a processor can be used again.
    for prompts in (["Plan (drive rover dock hall):", "Go:"], ["Another plan:", "And one more plan:"]):
        texts, plans = generate(valid, prompts[: len(problems)], **options)
        for row, (text, plan) in enumerate(zip(texts, plans, strict=True)):
            assert is_valid(text, problems[row * len(problems) // len(texts)]), text
            assert text.splitlines() == list(map(str, plan))


def test_samples_differ(tokenizer, generate):
    valid = PlanLogitsProcessor(tokenizer, DOMAIN, OTHER, horizon=5, tidy=False)
    assert len(set(generate(valid, ["Go:"], do_sample=True, num_return_sequences=12)[0])) > 1


@pytest.mark.parametrize("value", [torch.nan, torch.inf, -torch.inf])
@pytest.mark.parametrize("options", [{"do_sample": True, "temperature": 0.1}, {"num_beams": 2}], ids=str)
def test_hostile_logits_give_a_valid_plan(tokenizer, generate, value, options):
    class Hostile(LogitsProcessor):
        def __call__(self, input_ids, scores):
            return torch.full_like(scores, value)

    valid = PlanLogitsProcessor(tokenizer, DOMAIN, WARD, RULES)
    [text], _ = generate(valid, ["Go:"], [Hostile()], **options)
    assert is_valid(text, WARD)


def test_a_plan_that_is_cut_off_is_none_and_one_that_is_not_needed_is_empty(tokenizer, generate):
    assert generate(PlanLogitsProcessor(tokenizer, DOMAIN, WARD), ["Go:"], max_new_tokens=30)[1] == [None]
    there = WARD.replace("(inspected lab) (inspected store)", "(at rover dock)")
    assert generate(PlanLogitsProcessor(tokenizer, DOMAIN, there), ["Go:"]) == ([""], [()])


def test_a_task_with_no_plan_or_a_fault_is_refused_before_any_token(tokenizer):
    with pytest.raises(RefusalError, match="cannot be reached"):
        PlanLogitsProcessor(tokenizer, DOMAIN, WARD.replace("(socket dock)", ""))
    with pytest.raises(InputError, match="Cannot read nowhere"):
        PlanLogitsProcessor(tokenizer, "nowhere.pddl", WARD)


@pytest.mark.models
def test_the_example_runs():
    command = [sys.executable, "examples/own_generate.py"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert validate(*parsed(DOMAIN, WARD), read_plan(Source(printed, "plan"))).valid
