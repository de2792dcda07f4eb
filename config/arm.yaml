# docs/reference/ros.md lists every parameter. The cell itself is described in a file like cell.yaml.
/**/executor:
  ros__parameters:
    simulated: false
    approval: true
    path_tolerance: 0.03
    goal_tolerance: 0.01
