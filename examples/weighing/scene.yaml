instruction: put all the vials in the rack
things:
  rack: {shape: rack, size: [0.10, 0.15, 0.035], holes: [2, 3], hole_width: 0.030, color: blue, at: [0.45, 0.22]}
  vial_1: {shape: cylinder, size: [0.022, 0.022, 0.08], mass: 0.02, color: white, at: [0.42, -0.14]}
  vial_2: {shape: cylinder, size: [0.022, 0.022, 0.08], mass: 0.02, color: white, at: [0.52, -0.22]}
zones:
  pan: {x: [0.53, 0.61], y: [-0.04, 0.04]}
