# The plan that waits for approval.

string id  # Empty while none waits
string[] goal
string[] rules
string[] assumed  # Parts of the goal that a camera cannot confirm
string[] cautions  # What a person must check before approving
Plan plan
builtin_interfaces/Time expires
