# docs/reference/ros.md lists every parameter. The wildcard makes these apply in any namespace.
/**/perception:
  ros__parameters:
    # Recorded images are old, and may come from a camera that was not on a robot.
    require_fresh: false
    require_pose: false
    period: 5.0

/**/planner:
  ros__parameters:
    max_scene_age: 0.0
