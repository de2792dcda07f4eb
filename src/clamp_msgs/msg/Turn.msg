# An earlier task of the same conversation, which "it", "now the lemon" and "undo that" refer to.

string instruction
string[] goal  # As its result gave it
Step[] steps  # Those that were started, as the planner returned them
