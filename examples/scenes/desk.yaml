# A desk to tidy. Lengths are in metres; the robot's base is at [0, 0] and x points away from it.
version: 1
instruction: put the eraser and the cork in the tray
goal: (and (in eraser tray) (in cork tray))
things:
  tray: {shape: bin, size: [0.16, 0.22, 0.04], color: blue, at: [0.46, 0.18]}
  book: {shape: box, size: [0.16, 0.12, 0.02], color: green, at: [0.40, -0.20], yaw: 0.3}
  eraser: {shape: box, size: [0.05, 0.03, 0.025], color: pink, atop: book}
  cork: {shape: cylinder, size: [0.03, 0.03, 0.045], mass: 0.01, color: brown, at: [0.56, -0.05]}
