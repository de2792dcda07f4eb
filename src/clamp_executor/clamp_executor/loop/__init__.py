"""The closed loop: look, plan, do a step, and look again."""
