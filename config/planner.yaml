# docs/reference/ros.md lists every parameter. The wildcard makes these apply in any namespace.
/**/planner:
  ros__parameters:
    timeout: 60.0
    max_scene_age: 60.0
