cmake_minimum_required(VERSION 3.16)
project(clamp_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  "msg/DepthView.msg"
  "msg/Entity.msg"
  "msg/EntityPose.msg"
  "msg/EntitySet.msg"
  "msg/ErrorCode.msg"
  "msg/Fact.msg"
  "msg/Hole.msg"
  "msg/Masks.msg"
  "msg/Names.msg"
  "msg/Pending.msg"
  "msg/Plan.msg"
  "msg/Question.msg"
  "msg/Relation.msg"
  "msg/Solid.msg"
  "msg/Step.msg"
  "msg/Turn.msg"
  "msg/World.msg"
  "msg/Zone.msg"
  "srv/Approve.srv"
  "srv/EditWorld.srv"
  "srv/GetPlan.srv"
  "srv/Parse.srv"
  "srv/Rehearse.srv"
  "srv/Reset.srv"
  "srv/ValidatePlan.srv"
  "action/ComputePlan.action"
  "action/DoStep.action"
  "action/ExecutePlan.action"
  "action/Perceive.action"
  "action/RunTask.action"
  DEPENDENCIES action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
