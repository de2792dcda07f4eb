"""The hand-written English: from a sentence to parsed clauses, with no scene and no model."""
