<?xml version="1.0"?>
<package format="3">
  <name>clamp_bringup</name>
  <version>0.2.0</version>
  <description>Launch files, parameters, the Python client and the clamp command.</description>
  <maintainer email="maintainers@example.com">CLAMP maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>clamp_core</exec_depend>
  <exec_depend>clamp_executor</exec_depend>
  <exec_depend>clamp_msgs</exec_depend>
  <exec_depend>clamp_planner</exec_depend>
  <exec_depend>clamp_sim</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>perception_bridge</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>realsense2_camera</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
