; Each vial is weighed, and then stored in a rack.
(define (domain weighing)
  (:requirements :typing)
  (:types vial rack balance)
  (:predicates
    (on-table ?v - vial)
    (in ?v - vial ?r - rack)
    (holding ?v - vial)
    (hand-empty)
    (weighed ?v - vial))

  (:action pick
    :parameters (?v - vial)
    :precondition (and (hand-empty) (on-table ?v))
    :effect (and (holding ?v) (not (hand-empty)) (not (on-table ?v))))

  ; It sets the vial on the balance, and takes it up again.
  (:action weigh
    :parameters (?v - vial ?b - balance)
    :precondition (holding ?v)
    :effect (weighed ?v))

  (:action put-in
    :parameters (?v - vial ?r - rack)
    :precondition (and (holding ?v) (weighed ?v))
    :effect (and (in ?v ?r) (hand-empty) (not (holding ?v)))))
