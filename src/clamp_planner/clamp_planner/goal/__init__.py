"""From an instruction to a goal formula, or to a refusal."""
