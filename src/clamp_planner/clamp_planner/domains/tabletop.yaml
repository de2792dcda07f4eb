# Ties tabletop.pddl to the camera and the arm.
types:
  # Vessels that never have a lid also count by name. The arm still puts things only into a hollow that is seen.
  container: {kinds: [container], labels: [bowl, cup, mug, basket]}
  surface: {kinds: [surface], labels: [plate]}
  item: {kinds: [object]}

predicates:
  on-table: {perceived: on-table}
  on: {perceived: on}
  in: {perceived: in}
  holding: {perceived: held}
  hand-empty: {perceived: hand-empty}
  covered: {perceived: covered}
  # A thing with a lid on shows no hollow and is no container, unless a problem file declares it one.
  open: tracked
  closed: tracked
  fixed: supplied

skills:
  pick: (pick ?x)
  take-out: (pick ?x)
  take-off: (pick ?x)
  unstack: (pick ?x)
  put-down: (place_on_table ?x)
  put-in: (place_in ?x ?c)
  put-on: (place_on ?x ?s)
  stack: (place_on ?x ?y)
