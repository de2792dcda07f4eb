"""A MuJoCo xArm7 with gripper, table and RGB-D camera."""
