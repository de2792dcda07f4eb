; Food is picked up, dipped in a bowl, and put on a plate.
(define (domain dipping)
  (:requirements :typing)
  (:types food bowl plate)
  (:predicates (on-table ?f - food) (on ?f - food ?p - plate) (holding ?f - food) (hand-empty)
               (dipped ?f - food))

  (:action pick
    :parameters (?f - food)
    :precondition (and (hand-empty) (on-table ?f))
    :effect (and (holding ?f) (not (hand-empty)) (not (on-table ?f))))

  (:action dip
    :parameters (?f - food ?b - bowl)
    :precondition (holding ?f)
    :effect (dipped ?f))

  (:action put-on
    :parameters (?f - food ?p - plate)
    :precondition (holding ?f)
    :effect (and (on ?f ?p) (hand-empty) (not (holding ?f)))))
