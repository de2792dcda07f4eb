<?xml version="1.0"?>
<package format="3">
  <name>clamp_planner</name>
  <version>0.2.0</version>
  <description>The CLAMP planner: plans that are valid by construction.</description>
  <maintainer email="maintainers@example.com">CLAMP maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>clamp_core</exec_depend>
  <exec_depend>clamp_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>python3-inflection</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
