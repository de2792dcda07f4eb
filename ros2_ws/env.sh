#!/usr/bin/env bash
# Runs a command with the venv, ROS and the built workspace: ros2_ws/env.sh COMMAND [ARGUMENT ...]
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"

# An official ROS sets ROS_DISTRO when it is sourced; it has a venv and a build of its own.
if [ -n "${ROS_DISTRO:-}" ] && [ -z "${CLAMP_ROS_WHEELS:-}" ]; then
    source "$root/.venv-$ROS_DISTRO/bin/activate"
    workspace="$root/ros2_ws/install/$ROS_DISTRO"
else
    source "$root/.venv/bin/activate"
    workspace="$root/ros2_ws/install/wheels"
    export CLAMP_ROS_WHEELS=1 AMENT_PREFIX_PATH="$VIRTUAL_ENV" CMAKE_PREFIX_PATH="$VIRTUAL_ENV"
fi
if [ -f "$workspace/local_setup.bash" ]; then
    source "$workspace/local_setup.bash"
fi

# Humble reads the second of these, and later distributions the first.
if [ -z "${ROS_AUTOMATIC_DISCOVERY_RANGE:-}${ROS_LOCALHOST_ONLY:-}" ]; then
    export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
    if [ "${ROS_DISTRO:-}" = humble ]; then
        export ROS_LOCALHOST_ONLY=1
    fi
fi
exec "$@"
