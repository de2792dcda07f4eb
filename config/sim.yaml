# docs/reference/ros.md lists every parameter. The wildcard makes these apply in any namespace.
/**/sim:
  ros__parameters:
    task: apple-bowl
    seed: 0

/**/perception:
  ros__parameters:
    base_frame: link_base
    workspace: [0.2, -0.42, -0.05, 0.72, 0.42, 0.45]

/**/executor:
  ros__parameters:
    workspace: [0.2, -0.42, -0.05, 0.72, 0.42, 0.45]
    max_replans: 6
    simulated: true
    # The simulator shares its computer with the models, and may be kept waiting.
    joint_states_timeout: 4.0
