# clamp demo --fast --scene scene.yaml --domain dipping.pddl --config cell.yaml
version: 1
goal: (and (dipped donut) (on donut plate))
things:
  donut: {kind: donut, at: [0.45, -0.22]}
  bowl: {kind: bowl, color: brown, at: [0.52, 0.0]}
  plate: {kind: plate, at: [0.42, 0.24]}
