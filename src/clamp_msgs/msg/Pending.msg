# The plan that waits for approval.

string id  # Empty while none waits
string[] goal
string[] rules
string[] assumed  # Parts of the goal that a camera cannot confirm
Plan plan
builtin_interfaces/Time expires
