"""The Embodied Agent Interface (Li et al., 2024) on VirtualHome, scored by its own evaluator."""
