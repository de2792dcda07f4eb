# Only the fields that CLAMP uses, so this cannot talk to a real MoveIt.
RobotState robot_state
PlanningSceneWorld world
bool is_diff
