(define (problem toys)
  (:domain tabletop)
  (:objects orange_brick black_brick pink_brick black_ball toy_car dice_1 dice_2 - item
            toy_box small_cup large_cup - container
            board - surface)
  (:init (hand-empty) (open toy_box)
         (on-table toy_box) (on-table small_cup) (on-table large_cup)
         (on-table orange_brick) (on-table black_brick) (on-table pink_brick) (on-table black_ball)
         (on-table toy_car) (on-table dice_1) (on dice_2 board)))
