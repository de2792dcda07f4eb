"""The real processors and `generate`, on tiny random weights that are steered to a given answer."""

import sys

import pytest
from PIL import Image

from perception_bridge.detect.molmo import LocalMolmo

TOKENS = {
    "image_token": "<|image|>",
    "video_token": "<|video|>",
    "image_patch_token": "<im_patch>",
    "image_col_token": "<im_col>",
    "image_start_token": "<im_start>",
    "low_res_image_start_token": "<low_res_im_start>",
    "image_end_token": "<im_end>",
    "image_low_res_token": "<im_low>",
    "frame_start_token": "<frame_start>",
    "frame_end_token": "<frame_end>",
    "point_patch_token": "<|POINT_PATCH|>",
    "point_subpatch_token": "<|POINT_SUBPATCH|>",
    "point_location_token": "<|POINT_LOC|>",
    "segmentation_mask_token": "<|SEG_MASK|>",
    "center_patch_token": "<|CENTER_PATCH|>",
}
IDS = {
    "image_start_token_id": "<im_start>",
    "low_res_image_start_token_id": "<low_res_im_start>",
    "image_end_token_id": "<im_end>",
    "image_patch_id": "<im_patch>",
    "frame_start_token_id": "<frame_start>",
    "frame_end_token_id": "<frame_end>",
}
GROUNDING_IDS = {
    "image_low_res_id": "<im_low>",
    "point_patch_id": "<|POINT_PATCH|>",
    "point_subpatch_id": "<|POINT_SUBPATCH|>",
    "point_loc_id": "<|POINT_LOC|>",
    "seg_mask_id": "<|SEG_MASK|>",
    "center_patch_id": "<|CENTER_PATCH|>",
}
SMALL = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
}
needs_molmo3 = pytest.mark.skipif(
    sys.version_info < (3, 11), reason="no transformers for Python 3.10 has Molmo3"
)


def save_weights(folder, family, **settings):
    import transformers

    config = getattr(transformers, f"{family}Config")(
        vision_config=SMALL | {"num_hidden_layers": 2},
        adapter_config=SMALL | {"text_hidden_size": 32, "vision_feature_layer": [0, 1]},
        text_config=SMALL | {"num_hidden_layers": 1, "vocab_size": 320},
        **settings,
    )
    getattr(transformers, f"{family}ForConditionalGeneration")(config).save_pretrained(folder)


def answering(folder, family, answer):
    import transformers
    from tokenizers import decoders

    from tests.clamp_planner.models.test_huggingface import TEMPLATE, byte_tokenizer

    tokenizer = byte_tokenizer(**TOKENS)
    tokenizer.backend_tokenizer.decoder, tokenizer.pad_token = decoders.ByteLevel(), tokenizer.eos_token
    named = IDS | GROUNDING_IDS if family == "Molmo3" else IDS
    settings = {key: tokenizer.convert_tokens_to_ids(token) for key, token in named.items()}
    save_weights(folder, family, **settings, **({"presence_threshold": 0.0} if family == "Molmo3" else {}))
    getattr(transformers, f"{family}Processor")(
        transformers.Molmo2ImageProcessor(),
        getattr(transformers, f"{family}VideoProcessor")(),
        tokenizer,
        chat_template=TEMPLATE.replace("IMAGE", "<|image|>"),
    ).save_pretrained(folder)
    molmo, script = LocalMolmo(str(folder), "auto"), iter(tokenizer.encode(answer + tokenizer.eos_token))

    def steer(_module, _inputs, logits):
        logits[..., next(script)] += 100

    molmo.weights.generation_config.eos_token_id = tokenizer.eos_token_id
    molmo.weights.get_output_embeddings().register_forward_hook(steer)
    return molmo


@pytest.mark.parametrize("family", ["Molmo2", pytest.param("Molmo3", marks=needs_molmo3)])
def test_the_real_classes_load_once(tmp_path, family):
    save_weights(tmp_path, family)
    first, second = (LocalMolmo(str(tmp_path), "cpu").weights for _ in range(2))
    assert first is second
    assert type(first).__name__ == f"{family}ForConditionalGeneration"


def test_molmo2_points_in_text(tmp_path):
    pytest.importorskip("torchvision")
    molmo = answering(tmp_path, "Molmo2", '<points coords="1 1 250 750">mug</points>')
    assert molmo.ask(Image.new("RGB", (640, 360)), "Point to the mug.").points == [(0.25, 0.75)]


@needs_molmo3
def test_molmo3_points_with_its_grounding_head(tmp_path):
    pytest.importorskip("torchvision")
    answer = '<points coords="<|POINT_PATCH|><|POINT_SUBPATCH|><|POINT_LOC|>1">mug</points>'
    reply = answering(tmp_path, "Molmo3", answer).ask(Image.new("RGB", (640, 360)), "Point to the mug.")
    [(x, y)] = reply.points
    assert (0 <= x <= 1, 0 <= y <= 1, "mug" in reply.text) == (True, True, True)
