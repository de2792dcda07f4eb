zones:
  pan: {x: [0.53, 0.61], y: [-0.04, 0.04]}   # of a balance that is sunk into the bench
skills:
  weigh: skills.py
