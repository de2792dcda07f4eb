<?xml version="1.0"?>
<package format="3">
  <name>clamp_sim</name>
  <version>0.2.0</version>
  <description>A MuJoCo arm with gripper, table and RGB-D camera.</description>
  <maintainer email="maintainers@example.com">CLAMP maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>clamp_core</exec_depend>
  <exec_depend>clamp_msgs</exec_depend>
  <exec_depend>control_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>opengl</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
