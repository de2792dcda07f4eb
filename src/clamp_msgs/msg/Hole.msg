# A hole of a rack, or a slot of a tray.

geometry_msgs/Point center  # z is the lowest point seen in it
float64 radius  # Of the largest circle that fits
geometry_msgs/Point[] outline  # Its corners, anticlockwise; may be empty
bool filled  # Something is in it or over it, or too little of it is seen to tell
