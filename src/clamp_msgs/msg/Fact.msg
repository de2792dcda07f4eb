# The value of a tracked fact, which is one that no camera sees.

string predicate  # dipped
string[] arguments  # [red_apple]
bool holds
