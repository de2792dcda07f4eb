(define (problem garage)
  (:domain tabletop)
  (:objects wrench screwdriver flashlight tape_measure hacksaw hex_key safety_goggles paintbrush bolt
            utility_knife - item
            toolbox cardboard_box dumpster locker - container
            workbench shelving_unit trolley - surface)
  (:init (hand-empty) (fixed dumpster) (on-table dumpster) (fixed locker) (on-table locker)
         (on wrench workbench) (on screwdriver workbench) (on flashlight shelving_unit)
         (on tape_measure trolley) (on hacksaw workbench) (in hex_key toolbox)
         (on safety_goggles shelving_unit) (on paintbrush trolley) (in bolt toolbox)
         (on utility_knife workbench) (on toolbox workbench) (on cardboard_box shelving_unit)))
