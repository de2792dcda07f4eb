; A household as VirtualHome's graph simulator runs it. Actions bear the simulator's verbs, and the agent is implicit.
;
; A prompt tells only part of the state, so `on` and `off` may both be false, and so may `open` and `closed`. An
; action whose effect may already hold is allowed, since the simulator then skips it.
(define (domain household)
  (:requirements :adl :derived-predicates)
  (:types room thing)
  (:predicates
    ; Properties
    (grabbable ?x - thing) (can_open ?x - thing) (has_switch ?x - thing) (has_plug ?x - thing)
    (sittable ?x - thing) (lieable ?x - thing) (clothes ?x - thing) (movable ?x - thing)
    (pourable ?x - thing) (drinkable ?x - thing) (recipient ?x - thing) (eatable ?x - thing)
    (cuttable ?x - thing) (readable ?x - thing) (lookable ?x - thing) (person ?x - thing)
    (body_part ?x - thing)
    ; Classes for which the simulator makes exceptions
    (is-water ?x - thing) (is-keyboard ?x - thing) (is-knife ?x - thing)
    (is-hands_both ?x - thing) (is-face ?x - thing) (is-sponge ?x - thing)
    ; Things
    (on ?x - thing) (off ?x - thing) (open ?x - thing) (closed ?x - thing)
    (plugged_in ?x - thing) (plugged_out ?x - thing) (clean ?x - thing) (gone ?x - thing)
    (ontop ?x ?y - thing) (inside ?x - thing ?y - object) (shut-in ?x - thing)
    ; The agent
    (sitting) (lying) (here ?r - room) (near ?x - thing) (facing ?x - object) (resting-on ?x - thing)
    (holding ?x - thing) (holds_rh ?x - thing) (holds_lh ?x - thing) (wearing ?x - thing)
    (right-full) (left-full))

  (:derived (shut-in ?x - thing) (exists (?c - thing) (and (inside ?x ?c) (can_open ?c) (not (open ?c)))))

  ; Body parts are not walked to. They are within reach once the agent has walked to any thing.
  (:action walk
    :parameters (?x - object)
    :precondition (and (not (sitting)) (not (lying))
                       (forall (?y - thing) (imply (= ?y ?x) (not (or (holding ?y) (wearing ?y) (body_part ?y))))))
    :effect (and
      (forall (?y - object) (not (facing ?y)))
      (forall (?r - room) (not (here ?r)))
      (forall (?r - room) (when (or (= ?r ?x) (exists (?y - thing) (and (= ?y ?x) (inside ?y ?r)))) (here ?r)))
      (forall (?y - thing) (when (not (holding ?y)) (not (near ?y))))
      (forall (?y - thing) (when (= ?y ?x) (near ?y)))
      (forall (?y ?c - thing)
        (when (and (= ?c ?x) (or (body_part ?y) (and (can_open ?c) (inside ?y ?c)))) (near ?y)))))
  (:action turnto
    :parameters (?x - thing)
    :effect (and (forall (?y - object) (not (facing ?y))) (facing ?x)))

  (:action sit
    :parameters (?x - thing)
    :precondition (and (sittable ?x) (near ?x) (not (sitting)))
    :effect (and (sitting) (not (lying)) (resting-on ?x)))
  (:action lie
    :parameters (?x - thing)
    :precondition (and (lieable ?x) (near ?x) (not (lying)))
    :effect (and (lying) (not (sitting)) (resting-on ?x)))
  (:action standup
    :precondition (or (sitting) (lying))
    :effect (and (not (sitting)) (not (lying)) (forall (?x - thing) (not (resting-on ?x)))))
  (:action sleep :precondition (or (sitting) (lying)) :effect (and))
  (:action wakeup :precondition (or (sitting) (lying)) :effect (and))

  ; The right hand is used if it is free.
  (:action grab
    :parameters (?x - thing)
    :precondition (and (or (grabbable ?x) (is-water ?x)) (near ?x) (not (holding ?x)) (not (gone ?x))
                       (not (shut-in ?x)) (not (and (right-full) (left-full))))
    :effect (and
      (holding ?x) (not (wearing ?x)) (not (resting-on ?x))
      (when (not (right-full)) (and (right-full) (holds_rh ?x)))
      (when (right-full) (and (left-full) (holds_lh ?x)))
      (forall (?y - object) (not (inside ?x ?y)))
      (forall (?y - thing) (and (not (ontop ?x ?y)) (not (ontop ?y ?x)) (not (inside ?y ?x))))))
  (:action putback
    :parameters (?x ?y - thing)
    :precondition (and (holding ?x) (near ?y) (not (= ?x ?y)))
    :effect (and (ontop ?x ?y) (not (holding ?x))
                 (when (holds_rh ?x) (and (not (holds_rh ?x)) (not (right-full))))
                 (when (holds_lh ?x) (and (not (holds_lh ?x)) (not (left-full))))))
  (:action putin
    :parameters (?x ?y - thing)
    :precondition (and (holding ?x) (near ?y) (not (= ?x ?y)) (imply (can_open ?y) (open ?y)))
    :effect (and (inside ?x ?y) (not (holding ?x))
                 (when (holds_rh ?x) (and (not (holds_rh ?x)) (not (right-full))))
                 (when (holds_lh ?x) (and (not (holds_lh ?x)) (not (left-full))))))
  (:action drop
    :parameters (?x - thing)
    :precondition (holding ?x)
    :effect (and (not (holding ?x))
                 (when (holds_rh ?x) (and (not (holds_rh ?x)) (not (right-full))))
                 (when (holds_lh ?x) (and (not (holds_lh ?x)) (not (left-full))))))
  (:action puton
    :parameters (?x - thing)
    :precondition (and (clothes ?x) (holding ?x))
    :effect (and (wearing ?x) (gone ?x) (not (holding ?x))
                 (when (holds_rh ?x) (and (not (holds_rh ?x)) (not (right-full))))
                 (when (holds_lh ?x) (and (not (holds_lh ?x)) (not (left-full))))))
  (:action putoff
    :parameters (?x - thing)
    :precondition (and (clothes ?x) (wearing ?x))
    :effect (not (wearing ?x)))
  ; Water leaves the hand. Anything else is taken to be a vessel, and stays there.
  (:action pour
    :parameters (?x ?y - thing)
    :precondition (and (or (pourable ?x) (drinkable ?x)) (holding ?x) (near ?y) (not (= ?x ?y))
                       (or (recipient ?y) (is-hands_both ?y) (is-face ?y) (is-sponge ?y)))
    :effect (and (inside ?x ?y)
                 (when (is-water ?x) (and (gone ?x) (not (holding ?x))))
                 (when (and (is-water ?x) (holds_rh ?x)) (and (not (holds_rh ?x)) (not (right-full))))
                 (when (and (is-water ?x) (holds_lh ?x)) (and (not (holds_lh ?x)) (not (left-full))))))

  (:action open
    :parameters (?x - thing)
    :precondition (and (can_open ?x) (near ?x) (not (open ?x)) (not (on ?x))
                       (not (and (right-full) (left-full))))
    :effect (and (open ?x) (not (closed ?x))))
  (:action close
    :parameters (?x - thing)
    :precondition (and (can_open ?x) (near ?x) (not (closed ?x)))
    :effect (and (closed ?x) (not (open ?x))))
  (:action switchon
    :parameters (?x - thing)
    :precondition (and (has_switch ?x) (near ?x) (not (on ?x)) (not (plugged_out ?x)))
    :effect (and (on ?x) (not (off ?x))))
  ; A task may ask for this very step, and a skipped one would not count, so the thing must be known to be on.
  (:action switchoff
    :parameters (?x - thing)
    :precondition (and (has_switch ?x) (near ?x) (on ?x))
    :effect (and (off ?x) (not (on ?x))))
  (:action plugin
    :parameters (?x - thing)
    :precondition (and (has_plug ?x) (near ?x) (not (plugged_in ?x)) (not (and (right-full) (left-full))))
    :effect (and (plugged_in ?x) (not (plugged_out ?x))))
  (:action plugout
    :parameters (?x - thing)
    :precondition (and (has_plug ?x) (near ?x) (not (plugged_out ?x)) (not (and (right-full) (left-full))))
    :effect (and (plugged_out ?x) (not (plugged_in ?x))))

  (:action wash :parameters (?x - thing) :precondition (near ?x) :effect (clean ?x))
  (:action rinse :parameters (?x - thing) :precondition (near ?x) :effect (clean ?x))
  (:action scrub :parameters (?x - thing) :precondition (near ?x) :effect (clean ?x))
  (:action wipe
    :parameters (?x - thing)
    :precondition (and (near ?x) (or (right-full) (left-full)))
    :effect (clean ?x))

  ; These change nothing, and are done only because a task asks for them.
  (:action lookat :parameters (?x - thing) :precondition (facing ?x) :effect (and))
  (:action pointat :parameters (?x - thing) :precondition (facing ?x) :effect (and))
  (:action watch
    :parameters (?x - thing)
    :precondition (and (lookable ?x) (facing ?x) (near ?x) (not (holding ?x)) (not (shut-in ?x)))
    :effect (and))
  (:action greet :parameters (?x - thing) :precondition (person ?x) :effect (and))
  (:action touch :parameters (?x - thing) :precondition (and (near ?x) (not (shut-in ?x))) :effect (and))
  (:action type
    :parameters (?x - thing)
    :precondition (and (or (has_switch ?x) (is-keyboard ?x)) (near ?x))
    :effect (and))
  (:action read :parameters (?x - thing) :precondition (and (readable ?x) (holding ?x)) :effect (and))
  (:action drink
    :parameters (?x - thing)
    :precondition (and (or (drinkable ?x) (recipient ?x)) (holding ?x))
    :effect (and))
  (:action eat :parameters (?x - thing) :precondition (and (eatable ?x) (near ?x)) :effect (and))
  (:action cut
    :parameters (?x - thing)
    :precondition (and (eatable ?x) (cuttable ?x) (near ?x) (not (and (right-full) (left-full)))
                       (exists (?k - thing) (and (is-knife ?k) (holding ?k))))
    :effect (and))
  (:action squeeze
    :parameters (?x - thing)
    :precondition (and (or (clothes ?x) (is-sponge ?x)) (near ?x) (not (and (right-full) (left-full))))
    :effect (and))
  (:action push
    :parameters (?x - thing)
    :precondition (and (near ?x) (not (shut-in ?x)) (not (and (right-full) (left-full))))
    :effect (and))
  (:action pull
    :parameters (?x - thing)
    :precondition (and (movable ?x) (near ?x) (not (shut-in ?x)) (not (and (right-full) (left-full))))
    :effect (and))
  (:action move
    :parameters (?x - thing)
    :precondition (and (movable ?x) (near ?x) (not (shut-in ?x)) (not (and (right-full) (left-full))))
    :effect (and)))
