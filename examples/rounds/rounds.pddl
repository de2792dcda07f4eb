; A mobile robot makes its rounds on a battery. It has no arm and no camera.
(define (domain rounds)
  (:requirements :typing :durative-actions :fluents)
  (:types robot room)
  (:predicates (at ?r - robot ?room - room)
               (socket ?room - room)
               (inspected ?room - room))
  (:functions (charge ?r - robot)
              (distance ?from ?to - room))  ; only between rooms that a corridor joins

  (:durative-action drive
    :parameters (?r - robot ?from ?to - room)
    :duration (= ?duration (/ (distance ?from ?to) 2))
    :condition (and (at start (at ?r ?from))
                    (at start (>= (charge ?r) (distance ?from ?to))))
    :effect (and (at start (not (at ?r ?from)))
                 (at end (at ?r ?to))
                 (at end (decrease (charge ?r) (distance ?from ?to)))))

  (:durative-action recharge
    :parameters (?r - robot ?room - room)
    :duration (= ?duration 10)
    :condition (and (at start (socket ?room)) (over all (at ?r ?room)))
    :effect (at end (assign (charge ?r) 100)))

  (:action inspect
    :parameters (?r - robot ?room - room)
    :precondition (at ?r ?room)
    :effect (inspected ?room)))
