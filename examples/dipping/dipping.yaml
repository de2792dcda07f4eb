types:
  bowl: {labels: [bowl]}
  plate: {kinds: [surface]}
  food: {labels: [apple, lemon, orange, donut]}
predicates:
  on-table: {perceived: on-table}
  on: {perceived: on}
  holding: {perceived: held}
  hand-empty: {perceived: hand-empty}
  dipped: tracked
skills:
  pick: (pick ?f)
  dip: (dip ?f ?b)
  put-on: (place_on ?f ?p)
