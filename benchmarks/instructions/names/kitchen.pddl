(define (problem kitchen)
  (:domain tabletop)
  (:objects fork lemon mug frying_pan dish_sponge pepper_mill white_wine kettle tea_towel cucumber - item
            colander lunch_box refrigerator garbage_can microwave sink - container
            countertop dining_table baking_tray - surface)
  (:init (hand-empty) (fixed refrigerator) (on-table refrigerator)
         (fixed garbage_can) (on-table garbage_can) (fixed microwave) (on-table microwave)
         (fixed sink) (on-table sink) (on fork dining_table) (on lemon countertop) (on mug dining_table)
         (on frying_pan countertop) (in dish_sponge sink) (on pepper_mill dining_table)
         (in white_wine refrigerator) (on kettle countertop) (on tea_towel countertop)
         (in cucumber refrigerator) (on colander countertop) (on lunch_box countertop)))
