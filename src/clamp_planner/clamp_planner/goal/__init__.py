"""From an instruction to a goal formula, or to a question or a refusal.

`reader` runs the stages: `grammar` reads plain commands, `restating` has a model put anything else that way,
`branches` settles conditions, `resolve` ties phrases to objects, and `goal` builds the formulas and rules.
"""
