types:
  vial: {labels: [vial]}
  rack: {labels: [rack]}
zones: balance
predicates:
  on-table: {perceived: on-table}
  in: {perceived: in}
  holding: {perceived: held}
  hand-empty: {perceived: hand-empty}
  weighed: tracked
skills:
  pick: (pick ?v)
  weigh: (weigh ?v ?b)
  put-in: (place_in ?v ?r)
