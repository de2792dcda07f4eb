"""Attention that is quicker on a CPU than that of transformers, and gives the same.

With a mask, as after a cached prefix, transformers copies shared keys and values for each head, to suit GPU
kernels. Those copies take a fifth of a short pass. Torch also works through the keys that a mask hides,
which are half of them in a long pass.
"""

from typing import Any

_NAME = "sdpa_grouped"
_QUERIES_AT_ONCE = 64


def use_quick_attention(weights: Any) -> None:
    from transformers import AttentionInterface, AttentionMaskInterface

    config = weights.config.get_text_config()
    if weights.device.type == "cpu" and config._attn_implementation == "sdpa":
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
        config._attn_implementation = _NAME


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    import torch
    from transformers import AttentionInterface

    count = query.shape[2]
    is_causal = options.get("is_causal", getattr(module, "is_causal", False))
    mask = attention_mask
    if mask is None and is_causal and count == key.shape[2] and count > _QUERIES_AT_ONCE:
        mask = torch.full((count, count), -torch.inf, dtype=query.dtype).triu_(1)
    if mask is None or options.get("position_bias") is not None:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **options)
    blocks = zip(query.split(_QUERIES_AT_ONCE, dim=2), mask.split(_QUERIES_AT_ONCE, dim=-2), strict=True)
    mixed = [_attend_block(queries, key, value, rows, options.get("scaling")) for queries, rows in blocks]
    return torch.cat(mixed, dim=1), None


def _attend_block(query: Any, key: Any, value: Any, mask: Any, scale: float | None) -> Any:
    """Leaves out the keys after the last that any of these queries sees."""
    import torch
    from torch.nn.functional import scaled_dot_product_attention

    seen = mask.flatten(end_dim=-2).amax(0)
    if seen.is_floating_point():
        seen = seen > torch.finfo(seen.dtype).min
    end = len(seen) - int(seen.flip(0).byte().argmax())
    mixed = scaled_dot_product_attention(
        query, key[:, :, :end], value[:, :, :end], mask[..., :end], scale=scale, enable_gqa=True
    )
    return mixed.transpose(1, 2)
