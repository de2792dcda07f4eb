"""Attention that does not copy shared keys and values for each head.

With a mask, as after a cached prefix, transformers makes those copies to suit GPU kernels. On a CPU they
take a fifth of a short pass.
"""

from typing import Any

_NAME = "sdpa_grouped"


def share_keys_between_heads(weights: Any) -> None:
    from transformers import AttentionInterface, AttentionMaskInterface

    config = weights.config.get_text_config()
    if weights.device.type == "cpu" and config._attn_implementation == "sdpa":
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
        config._attn_implementation = _NAME


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    from torch.nn.functional import scaled_dot_product_attention
    from transformers import AttentionInterface

    if attention_mask is None or options.get("position_bias") is not None:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **options)
    mixed = scaled_dot_product_attention(
        query, key, value, attention_mask, scale=options.get("scaling"), enable_gqa=True
    )
    return mixed.transpose(1, 2).contiguous(), None
