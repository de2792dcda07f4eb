cmake_minimum_required(VERSION 3.16)
project(moveit_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(shape_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  "msg/CollisionObject.msg"
  "msg/PlanningScene.msg"
  "msg/PlanningSceneComponents.msg"
  "msg/PlanningSceneWorld.msg"
  "msg/RobotState.msg"
  "srv/ApplyPlanningScene.srv"
  "srv/GetPlanningScene.srv"
  DEPENDENCIES geometry_msgs shape_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
