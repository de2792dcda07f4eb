"""From an instruction to a goal formula, or to a refusal.

`reader` runs the stages: `intent` reads the words alone, `resolve` ties their phrases to objects, and
`goal` builds the formulas and the rules.
"""
