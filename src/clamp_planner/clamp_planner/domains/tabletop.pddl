; Picking and placing on a table, with one gripper.
(define (domain tabletop)
  (:requirements :adl)
  (:types item container - movable
          movable surface - thing)
  (:predicates
    (on-table ?x - movable)
    (on ?x - movable ?y - thing)
    (in ?x - movable ?c - container)
    (holding ?x - movable)
    (hand-empty)
    (covered ?x - thing)      ; something rests on it
    (fixed ?x - movable)      ; attached or too heavy, so never carried
    (open ?c - container)     ; a container with no lid is neither open nor closed
    (closed ?c - container)
    (ajar ?c - container)     ; somewhere between the two
    (blocks ?x - movable ?c - container))   ; it stands where the lid, drawer or door goes

  (:action pick
    :parameters (?x - movable)
    :precondition (and (hand-empty) (on-table ?x) (not (covered ?x)) (not (fixed ?x)))
    :effect (and (holding ?x) (not (hand-empty)) (not (on-table ?x))
                 (forall (?c - container) (not (blocks ?x ?c)))))

  (:action take-out
    :parameters (?x - movable ?c - container)
    :precondition (and (hand-empty) (in ?x ?c) (not (closed ?c)) (not (ajar ?c)) (not (covered ?c))
                       (not (covered ?x)) (not (fixed ?x))
                       (forall (?outer - container) (not (and (in ?c ?outer) (closed ?outer)))))
    :effect (and (holding ?x) (not (hand-empty)) (not (in ?x ?c))))

  (:action take-off
    :parameters (?x - movable ?s - surface)
    :precondition (and (hand-empty) (on ?x ?s) (not (covered ?x)) (not (fixed ?x)))
    :effect (and (holding ?x) (not (hand-empty)) (not (on ?x ?s))))

  (:action unstack
    :parameters (?x ?y - movable)
    :precondition (and (hand-empty) (on ?x ?y) (not (covered ?x)) (not (fixed ?x))
                       (forall (?c - container) (not (and (in ?y ?c) (closed ?c)))))
    :effect (and (holding ?x) (not (hand-empty)) (not (on ?x ?y)) (not (covered ?y))))

  (:action put-down
    :parameters (?x - movable)
    :precondition (holding ?x)
    :effect (and (on-table ?x) (hand-empty) (not (holding ?x))))

  ; A container that is itself inside another may be inside the one being carried.
  (:action put-in
    :parameters (?x - movable ?c - container)
    :precondition (and (holding ?x) (not (= ?x ?c)) (not (closed ?c)) (not (ajar ?c)) (not (covered ?c))
                       (forall (?outer - container) (not (in ?c ?outer))))
    :effect (and (in ?x ?c) (hand-empty) (not (holding ?x))))

  (:action put-on
    :parameters (?x - movable ?s - surface)
    :precondition (holding ?x)
    :effect (and (on ?x ?s) (hand-empty) (not (holding ?x))))

  (:action stack
    :parameters (?x - movable ?y - item)
    :precondition (and (holding ?x) (not (= ?x ?y)) (not (covered ?y))
                       (forall (?c - container) (not (in ?y ?c))))
    :effect (and (on ?x ?y) (covered ?y) (hand-empty) (not (holding ?x))))

  (:action open-container
    :parameters (?c - container)
    :precondition (and (hand-empty) (or (closed ?c) (ajar ?c)) (not (covered ?c))
                       (forall (?x - movable) (not (blocks ?x ?c))))
    :effect (and (open ?c) (not (closed ?c)) (not (ajar ?c))))

  (:action close-container
    :parameters (?c - container)
    :precondition (and (hand-empty) (or (open ?c) (ajar ?c)) (not (covered ?c))
                       (forall (?x - movable) (not (blocks ?x ?c))))
    :effect (and (closed ?c) (not (open ?c)) (not (ajar ?c)))))
