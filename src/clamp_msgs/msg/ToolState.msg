# The gripper, which points straight down.

std_msgs/Header header  # The robot's base frame
geometry_msgs/Point position  # Between the fingertips
float64 yaw  # Direction, about z, of the line along which the fingers close
float64 finger_gap  # Metres
