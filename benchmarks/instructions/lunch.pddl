(define (problem lunch)
  (:domain tabletop)
  (:objects pear peach carrot bagel cereal_box apple_juice knife napkin - item
            fruit_bowl cookie_jar refrigerator - container
            cutting_board saucer - surface)
  (:init (hand-empty) (closed cookie_jar) (closed refrigerator) (fixed refrigerator)
         (on-table fruit_bowl) (on-table cookie_jar)
         (on-table pear) (on-table peach) (on-table carrot) (on-table bagel) (on-table cereal_box)
         (on-table apple_juice) (on-table knife) (on-table napkin)))
