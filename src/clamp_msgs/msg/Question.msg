# What must be settled before a request can be planned.

string text  # Empty if there is no question
string[] options  # Replies that would settle it. Other words for one of them, such as "the red one", do too
