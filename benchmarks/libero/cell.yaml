# One cell for every task: the space that the Panda can reach in front of itself.
version: 1
robot: panda.yaml
workspace: {low: [0.16, -0.55, -0.05], high: [0.9, 0.55, 0.5]}
limits:
  speed: 0.45
  joint_speed: 1.4
  # The tables are up to 2 cm below the base. The arm goes by the height that it sees.
  table_height: -0.02
  tool_box: {low: [-0.15, -0.6, -0.05], high: [0.9, 0.6, 0.65]}
  viewing_pose: [0.1, 0.35, 0.45]
  viewing_yaw: 0.0
