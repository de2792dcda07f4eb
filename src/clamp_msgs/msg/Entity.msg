# Something on the table. Lengths are metres, in the frame of the EntitySet.

string OBJECT="object"
string CONTAINER="container"  # Shows a hollow that opens upward
string SURFACE="surface"  # Wide and flat
string FIXTURE="fixture"  # It stays in its place, and has a lid, a drawer or a door

string name  # Unique, stable from look to look, and a valid PDDL name: red_apple
string label  # What it is: apple
string color
string kind  # One of the constants above; empty means OBJECT
geometry_msgs/Pose pose  # Centre of its upright bounding box, with x along the length
geometry_msgs/Vector3 extent  # Length, width and height of that box
sensor_msgs/RegionOfInterest box  # In the colour image
geometry_msgs/Point opening  # Centre of its mouth or level top; z is the lowest point seen inside
float64 opening_radius  # Zero if it has neither
geometry_msgs/Point[] opening_outline  # Its corners, anticlockwise; may be empty
string[] phrases  # Those of the requested phrases that it looks like
string[] scored_phrases  # Those, and the ones that it only comes near, about which the planner asks
float64[] scores  # How well each of those fits, from 0 to 1
bool visible true  # False if it is remembered but hidden
bool cut_off  # Its top is outside the image, so it may be taller than extent says
bool clipped  # It reaches the border of the image
bool partly_hidden  # Something stands in front of it
bool has_handle  # Whether a handle is seen
geometry_msgs/Point handle  # Where the fingertips would hold it
float64 handle_yaw  # The direction in which they would close
float64 handle_fraction  # Of a fixture's way from shut, 0, to open, 1
Hole[] holes  # If it is a rack, or a tray with slots
string fixture  # If it is one that nobody taught: how it is thought to open, as JSON with the keys of a taught one
sensor_msgs/PointCloud2 points  # A sample of its surface, as float32 x, y, z; may be empty
