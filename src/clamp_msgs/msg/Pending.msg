# The plan that waits for approval.

string id  # Empty while none waits
string understood  # The request in plain words
bool is_open  # The request left the choice to the planner; goal has what was chosen
string[] goal
string[] rules
string[] assumed  # Parts of the goal that a camera cannot confirm
string[] cautions  # What a person must check before approving
Plan plan
builtin_interfaces/Time expires
