# docs/reference/ros.md lists every parameter. The cell itself is described in a file like cell.yaml.
/**/perception:
  ros__parameters:
    base_frame: link_base

/**/executor:
  ros__parameters:
    hardware: true
    approval: true
