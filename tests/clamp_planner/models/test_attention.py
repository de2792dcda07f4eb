"""The quick attention, against torch's own over all keys."""

from types import SimpleNamespace

import pytest

from clamp_planner.models.attention import _attend

QUERIES = 150


@pytest.mark.parametrize("additive", [True, False])
@pytest.mark.parametrize("kind", ["causal by default", "after a cache", "window", "sees ahead"])
def test_leaving_out_hidden_keys_changes_nothing(kind, additive):
    import torch

    torch.manual_seed(0)
    cached = 0 if kind == "causal by default" else 20
    sees = torch.ones(1, 1, QUERIES, cached + QUERIES, dtype=torch.bool).tril(cached)
    if kind == "window":
        sees = sees.triu(cached - 10)
    if kind == "sees ahead":
        sees[..., 5, 140] = True
    mask = torch.zeros(sees.shape).masked_fill(~sees, torch.finfo().min) if additive else sees
    query = torch.randn(1, 4, QUERIES, 8)
    key, value = torch.randn(2, 1, 2, cached + QUERIES, 8)

    given = None if kind == "causal by default" else mask
    mixed, _ = _attend(SimpleNamespace(is_causal=True), query, key, value, given)

    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value, sees, enable_gqa=True)
    torch.testing.assert_close(mixed, expected.transpose(1, 2))
