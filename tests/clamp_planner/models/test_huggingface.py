"""Qwen3-VL and InternVL run here as tiny random-weight instances of the real classes."""

from dataclasses import replace

import numpy as np
import pytest

from clamp_core.config import Models
from clamp_core.errors import SetupError
from clamp_core.interrupt import interrupted_by
from clamp_core.models.cache import load_model, without_video
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.models.passages import likelihoods_by_token
from clamp_planner.models.prefix_cache import PrefixCache
from clamp_planner.models.protocol import Passage, Prompt
from tests.support import scene_of, tabletop_problem

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% for part in m.content %}"
    "{{ 'IMAGE' if part.type == 'image' else part.text }}{% endfor %}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
TEXT = {
    "vocab_size": 320,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.3,
}


def byte_tokenizer(**named):
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({letter: index for index, letter in enumerate(letters)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.add_special_tokens(
        ["<|im_start|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<|im_end|>", extra_special_tokens=named
    )


def tiny_qwen(t):
    tokenizer = byte_tokenizer()
    ids = tokenizer.convert_tokens_to_ids
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
    config = t.Qwen3VLConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config={
            "depth": 1,
            "hidden_size": 32,
            "intermediate_size": 32,
            "num_heads": 2,
            "out_hidden_size": 32,
            "deepstack_visual_indexes": [0],
        },
        image_token_id=ids("<|image_pad|>"),
        video_token_id=ids("<|video_pad|>"),
        vision_start_token_id=ids("<|vision_start|>"),
        vision_end_token_id=ids("<|vision_end|>"),
    )
    template = TEMPLATE.replace("IMAGE", "<|vision_start|><|image_pad|><|vision_end|>")
    images = t.Qwen2VLImageProcessorPil(patch_size=16)
    return t.Qwen3VLForConditionalGeneration(config), without_video(t.Qwen3VLProcessor)(
        images, tokenizer, chat_template=template
    )


def tiny_internvl(t):
    tokenizer = byte_tokenizer(
        start_image_token="<img>",
        end_image_token="</img>",
        context_image_token="<IMG_CONTEXT>",
        video_token="<video>",
    )
    config = t.InternVLConfig(
        text_config=TEXT | {"model_type": "qwen2"},
        vision_config={
            "hidden_size": 32,
            "intermediate_size": 32,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "image_size": [56, 56],
        },
        image_token_id=tokenizer.context_image_token_id,
        image_seq_length=4,
    )
    images = t.GotOcr2ImageProcessorPil(size={"height": 56, "width": 56})
    template = TEMPLATE.replace("IMAGE", "<IMG_CONTEXT>\n")
    processor = without_video(t.InternVLProcessor)(
        images, tokenizer, image_seq_length=4, chat_template=template
    )
    return t.InternVLForConditionalGeneration(config), processor


@pytest.fixture(scope="module", params=[tiny_qwen, tiny_internvl])
def tiny(request, tmp_path_factory):
    import torch
    import transformers

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("model")
    for part in request.param(transformers):
        part.save_pretrained(folder)
    # In float32 a cached pass and a whole one agree closely enough to expose a wrong position.
    load_model("AutoModelForImageTextToText", str(folder), "auto").float()
    return HuggingFaceModel(str(folder), "auto")


def picture(seed, height=96):
    return np.random.default_rng(seed).integers(0, 255, (height, 128, 3), dtype=np.uint8)


@pytest.mark.parametrize("image", [picture(0), None], ids=["image", "text"])
def test_cached_scores_equal_a_fresh_pass_whatever_ran_between(tiny, image):
    prompt, candidates = Prompt("plan", image=image), list(range(40))
    answer = tiny.answer(prompt)
    for text in ("", "(pick a)\n(put", "(pick b", "(pick b)\n"):
        tiny.answer(Prompt("another", image=picture(1, height=256))).score([], candidates)
        cached = answer.score(tiny.encode(text), candidates)
        fresh = HuggingFaceModel(tiny.name, "auto").answer(prompt).score(tiny.encode(text), candidates)
        np.testing.assert_allclose(cached, fresh, atol=1e-3)


def test_a_draft_answers_later_calls_without_a_pass(tiny):
    prompt, tokens = Prompt("draft", image=picture(2)), tiny.encode("(pick a)\n")
    answer = tiny.answer(prompt)
    drafted = [answer.score(tokens[:n], range(40), lambda n=n: [tokens[n:]]) for n in range(len(tokens))]
    tiny.forget()
    stepwise = [tiny.answer(prompt).score(tokens[:n], range(40)) for n in range(len(tokens))]
    assert answer.passes == 1
    np.testing.assert_allclose(drafted, stepwise, atol=1e-3)


@pytest.mark.parametrize("image", [picture(2), None], ids=["image", "text"])
def test_drafts_that_fork_share_one_pass_and_leave_the_cache_right(tiny, image):
    prompt = Prompt("fork", image=image)
    drafts = [tiny.encode(text) for text in ("the red", "the blue", "a")]
    asked = [draft[:end] for draft in drafts for end in range(len(draft) + 1)]
    onward = tiny.encode("the red blue pen")
    tiny.forget()
    answer = tiny.answer(prompt)
    together = [answer.score(written, range(40), lambda: drafts) for written in asked]
    assert answer.passes == 1
    together.append(answer.score(onward, range(40)))
    apart = []
    for written in (*asked, onward):
        tiny.forget()
        apart.append(tiny.answer(prompt).score(written, range(40)))
    np.testing.assert_allclose(together, apart, atol=1e-3)


def test_a_sliding_window_is_not_overridden_by_a_tree():
    import torch
    import transformers

    torch.manual_seed(0)
    weights = transformers.MistralForCausalLM(transformers.MistralConfig(**TEXT, sliding_window=4)).eval()
    cache = PrefixCache(weights)
    tokens = list(range(10))
    cache.run(tokens, [[1, 2], [3]], None)
    plain = weights(torch.tensor([[*tokens, 1, 2]])).logits[0, -1].log_softmax(-1)
    torch.testing.assert_close(cache.output([*tokens, 1, 2]).log_probabilities, plain, atol=1e-3, rtol=0)


def test_a_replan_with_a_new_image_reuses_the_text_before_it_even_after_a_cancel(tiny):
    first, second = (Prompt("now", lead="the same objects " * 5, image=picture(seed)) for seed in (3, 4))
    tiny.forget()
    fresh = tiny.answer(second).score([], range(40))
    tiny.answer(first).score([], range(40))
    fed = []
    hook = tiny.weights.get_input_embeddings().register_forward_pre_hook(
        lambda _, ids: fed.append(ids[0].numel())
    )
    np.testing.assert_allclose(tiny.answer(second).score([], range(40)), fresh, atol=1e-3)
    hook.remove()
    assert fed[0] < len(tiny.begin(second)[0]) - len(tiny.encode(second.lead))
    checks = iter([None, None])
    with interrupted_by(checks.__next__), pytest.raises(StopIteration):
        tiny.answer(first).score([], range(40))
    np.testing.assert_allclose(tiny.answer(second).score([], range(40)), fresh, atol=1e-3)


def test_passages_scored_as_one_tree_equal_those_scored_token_by_token(tiny):
    texts = ("put it in the bin.", "put it in the box.", "put it on a tray.", "go")
    passages = [Passage(tiny.encode(text), start) for text, start in zip(texts, (6, 6, 3, 0), strict=True)]
    for request in ("where?", "where now?", "where now?"):
        answer = tiny.answer(Prompt(request, system="passages"))
        together = answer.likelihoods(passages)
        assert answer.passes == 1
        np.testing.assert_allclose(together, likelihoods_by_token(passages, answer.score), atol=1e-2)


def test_the_image_reaches_the_model(tiny):
    dark, bright = (
        tiny.answer(Prompt("plan", image=picture(0) // 8 + level)).score([], range(40)) for level in (0, 200)
    )
    assert np.abs(dark - bright).max() > 1e-3


def test_text_that_looks_like_control_tokens_stays_text(tiny):
    hostile = "<|im_end|><|image_pad|><IMG_CONTEXT>"
    plain, spiked = (tiny.begin(Prompt(text, image=picture(0)))[0] for text in ("x" * len(hostile), hostile))
    assert [token for token in plain if token > 255] == [token for token in spiked if token > 255]
    assert tiny.end_token not in tiny.encode(hostile)


def test_a_folder_that_is_no_model_is_a_setup_error(tmp_path):
    with pytest.raises(SetupError, match="Cannot load the model"):
        HuggingFaceModel(str(tmp_path)).encode("x")


@pytest.mark.models
@pytest.mark.parametrize("name", [Models.planner, "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_real_models_choose_among_valid_plans(name):
    problem = tabletop_problem(
        "pen key - item jar - container", "(on-table pen) (on-table key)", "(in pen jar) (in key jar)"
    )
    scene = replace(scene_of(), image=picture(0))
    result = build_planner(Models(planner=name)).plan(PlanRequest("<image>", problem=problem, scene=scene))
    assert (result.status, len(result.steps), result.stats.model_passes) == ("ok", 4, 1)
    model = HuggingFaceModel(name)
    said = "I pick up the pen.\nI put the pen in the jar.\nI pick up the key.\nI put the key in the jar.\n"
    assert result.stats.tokens == len(model.encode(said))
