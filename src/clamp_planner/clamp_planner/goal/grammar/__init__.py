"""The hand-written English: from a sentence to parsed clauses, with no scene and no model.

`parse` runs the stages: `tokens`, `chunks`, `prohibitions`, `clauses`, and then `placement`, which matches
a clause with the predicates that `vocabulary` has learnt from the domain.
"""
