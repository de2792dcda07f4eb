# What does each action of rounds.pddl. robot.py serves these.
actions:
  drive: {action: drive, attempts: 2}
  recharge: {action: recharge}
  inspect: {service: inspect, type: std_srvs/srv/Trigger}
