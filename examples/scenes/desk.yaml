# A desk to tidy. Lengths are in metres; the robot's base is at [0, 0] and x points away from it.
version: 1
instruction: put the red block and the brown cylinder in the blue box
goal: (and (in block box) (in cylinder box))
things:
  box: {shape: bin, size: [0.14, 0.20, 0.05], color: blue, at: [0.46, 0.18]}
  book: {shape: box, size: [0.16, 0.12, 0.02], color: green, at: [0.40, -0.20], yaw: 0.3}
  block: {kind: block, color: red, atop: book}
  cylinder: {shape: cylinder, size: [0.03, 0.03, 0.045], mass: 0.01, color: brown, at: [0.56, -0.05]}
