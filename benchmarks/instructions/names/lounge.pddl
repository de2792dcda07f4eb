(define (problem lounge)
  (:domain tabletop)
  (:objects remote_control cushion magazine cell_phone candle eyeglasses coaster game_controller - item
            basket wastebasket cabinet - container
            sofa coffee_table bookcase rug - surface)
  (:init (hand-empty) (fixed wastebasket) (on-table wastebasket) (fixed cabinet) (on-table cabinet)
         (on remote_control sofa) (on cushion sofa) (on magazine coffee_table) (on cell_phone coffee_table)
         (on candle bookcase) (on eyeglasses bookcase) (on coaster coffee_table) (on game_controller rug)
         (on basket rug)))
