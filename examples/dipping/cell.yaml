skills:
  dip: skills.py
