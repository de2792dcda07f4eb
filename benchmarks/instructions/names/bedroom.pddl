(define (problem bedroom)
  (:domain tabletop)
  (:objects sweater sneakers wristwatch laptop wallet necklace teddy_bear trousers - item
            backpack wardrobe laundry_hamper - container
            bed bedside_table desk stool - surface)
  (:init (hand-empty) (fixed wardrobe) (on-table wardrobe) (fixed laundry_hamper) (on-table laundry_hamper)
         (on sweater bed) (on sneakers stool) (on wristwatch bedside_table) (on laptop desk)
         (on wallet desk) (on necklace bedside_table) (on teddy_bear bed) (on trousers bed)
         (on backpack stool)))
