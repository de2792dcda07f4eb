# make docker SERVICE=sim      (or planner, or sim-gpu)
name: clamp

x-stack: &stack
  build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
  image: clamp:cpu
  # Nodes on the host find these on localhost, and share images with them through memory.
  network_mode: host
  ipc: host
  # Fast DDS's shared memory works only between processes of one user.
  user: "${CLAMP_UID:-1000}:${CLAMP_GID:-1000}"
  init: true
  stop_signal: SIGINT
  environment: [ROS_DOMAIN_ID, ROS_AUTOMATIC_DISCOVERY_RANGE, ROS_LOCALHOST_ONLY]
  volumes: ["models:/models"]

services:
  sim:
    <<: *stack

  planner:
    <<: *stack
    profiles: [planner]
    command: [ros2, launch, clamp_bringup, planner.launch.py]

  sim-gpu:
    <<: *stack
    profiles: [gpu]
    build: {context: .., dockerfile: docker/Dockerfile, target: gpu}
    image: clamp:gpu
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

volumes:
  models:
