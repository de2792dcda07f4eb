"""A valid plan from a `generate` call of your own. Run it from the checkout."""

from transformers import AutoModelForCausalLM, AutoTokenizer

from clamp_planner import PlanLogitsProcessor

name = "HuggingFaceTB/SmolLM2-135M-Instruct"
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name)
valid = PlanLogitsProcessor(tokenizer, "examples/rounds/rounds.pddl", "examples/rounds/ward.pddl")
prompt = tokenizer("A plan to inspect each room:\n", return_tensors="pt")
output = model.generate(
    **prompt, logits_processor=[valid], max_new_tokens=valid.max_new_tokens, do_sample=True
)
print("\n".join(step.line for step in valid.plans(output)[0]))
