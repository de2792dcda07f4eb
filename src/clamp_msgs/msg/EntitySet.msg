# A scene.

std_msgs/Header header  # The time of the image, and a frame with z up
Entity[] entities
Relation[] relations  # One ON, IN or HELD for each entity (with none it is on the table), then states
float64 table_height
geometry_msgs/Pose camera_pose  # Of the optical frame; "left" and "nearest" are as it sees them
sensor_msgs/PointCloud2 obstacles  # Depth that no entity explains, and what may stand where there is none
Zone[] zones  # The cell's
