# One action of a plan. A caller that supplies a plan fills in the first two fields, and may give times.

string action  # put-in
string[] arguments  # [red_apple, blue_bowl]
string skill  # What carries it out, from the domain's binding; empty if nothing does
string[] skill_arguments
Relation[] expected  # Every relation that should hold afterwards; empty if there was no scene
string[] tracked  # Every fact of a tracked predicate that holds afterwards
Fact[] changes  # The tracked facts that it makes true or false
string[] before  # Every fact that holds before it
bool from_planner  # Whether the planner filled in the fields above
bool failed  # Set this in a history if the step was started and did not have its effects
bool is_timed  # Whether the two below count. The planner sets it with durative actions or timed literals
float64 start  # After the plan's own start
float64 duration
