# Objects outlined by another node, such as the simulator's truth.

std_msgs/Header header  # That of the colour image
sensor_msgs/Image indices  # mono8: 0 for nothing, else 1 + an index into labels
string[] labels
