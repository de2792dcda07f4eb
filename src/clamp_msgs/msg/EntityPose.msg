# Where an entity was seen.

string name
geometry_msgs/PoseStamped pose
