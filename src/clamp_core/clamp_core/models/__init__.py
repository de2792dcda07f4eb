"""Pretrained models: loading one here, and asking one on a server."""
