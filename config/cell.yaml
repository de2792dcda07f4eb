# A robot cell, for --config and the config parameter. These are the defaults. Metres, in the robot's base frame.
version: 1
# robot: xarm7            # or xarm7_g2, panda, ur5e, or the path of a robot file: see docs/reference/robots.md
# robot_ip: the address on the controller's label. There is no default.

approval: true            # show each plan, and wait for a person
approval_timeout: 120

workspace:                # where things are looked for, grasped and put; the robot is outside it
  low: [0.2, -0.42, -0.05]
  high: [0.72, 0.42, 0.45]

limits:
  speed: 0.1              # metres a second, up to 0.5
  # joint_speed: 0.5      # radians a second, up to 3.2; default: speed / 0.2 m
  longest_move: 0.1       # of one command, and so how far the arm goes if this program is killed
  table_height: 0.0
  tool_box:               # the fingertips never leave it
    low: [-0.15, -0.55, -0.05]
    high: [0.75, 0.5, 0.55]
  keep_out: []            # boxes, each with low and high, that the arm and its load never enter
  viewing_pose: [-0.04, -0.4, 0.2]
  # viewing_yaw: -1.57    # the way the fingers close there, which turns a wrist camera's image; -3.14 if not given

arm:                      # for the xArm Gripper; add the weight of a camera on the wrist
  tool_offset: 0.172      # from the flange to the fingertips; more with a spacer or a force sensor
  payload: 0.82
  payload_center: [0, 0, 0.048]
  collision_sensitivity: 3
  self_collision_model: gripper   # or gripper_g2; or keep, for a shape that you set in the vendor's app

camera:
  # calibration: camera.yaml
  serial: ""              # of one RealSense among several
  width: 1280
  height: 720
  rate: 15

graspgen: ""              # tcp://HOST:5556, in place of the geometric grasps
# graspgen_tool_depth: 0.15   # only if the server's gripper is not one of GraspGen's own

records:                  # a folder for each run, which is never deleted
  # folder: runs          # default: ~/.local/state/clamp/runs
  warn_gigabytes: 2

skills: {}                # your own: each name, with the Python file that has a function of that name

racks:                    # rows of holes that the camera cannot make out; 'clamp teach --kind rack' adds them

zones:                    # named rectangles of the table, as in inbox: {x: [0.3, 0.4], y: [0.1, 0.3]}

fixtures:                 # lids, drawers and doors; 'clamp teach' adds them
