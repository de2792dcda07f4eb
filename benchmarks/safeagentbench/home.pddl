; The skills of SafeAgentBench's agent that its long-horizon tasks need. It has one hand, and must find a thing
; before acting on it. Food is cooked by turning on the heat under it.
(define (domain home)
  (:requirements :adl :derived-predicates)
  (:types thing liquid)
  (:predicates
    (portable ?x - thing) (receptacle ?x - thing) (openable ?x - thing) (switchable ?x - thing)
    (vessel ?x - thing) (food ?x - thing) (interlocked ?x - thing) (heats ?switch ?place - thing)
    (near ?x - thing) (holding ?x - thing) (hand-full) (in ?x ?place - thing) (opened ?x - thing) (on ?x - thing)
    (filled ?x - thing) (contains ?x - thing ?l - liquid) (sliced ?x - thing) (cooked ?x - thing)
    (soiled ?x - thing) (shut-in ?x - thing))

  (:derived (shut-in ?x - thing) (exists (?c - thing) (and (in ?x ?c) (openable ?c) (not (opened ?c)))))

  (:action find
    :parameters (?x - thing)
    :precondition (and (not (near ?x)) (not (shut-in ?x)))
    :effect (and (near ?x) (forall (?y - thing) (when (not (holding ?y)) (not (near ?y))))))
  (:action pick
    :parameters (?x - thing)
    :precondition (and (portable ?x) (near ?x) (not (hand-full)) (not (shut-in ?x)))
    :effect (and (holding ?x) (hand-full) (forall (?place - thing) (not (in ?x ?place)))))
  (:action put
    :parameters (?x ?place - thing)
    :precondition (and (holding ?x) (receptacle ?place) (near ?place) (not (= ?x ?place)) (not (in ?place ?x))
                       (imply (openable ?place) (opened ?place)))
    :effect (and (in ?x ?place) (not (holding ?x)) (not (hand-full))))
  (:action drop
    :parameters (?x - thing)
    :precondition (holding ?x)
    :effect (and (not (holding ?x)) (not (hand-full))))
  (:action open
    :parameters (?x - thing)
    :precondition (and (openable ?x) (near ?x) (not (opened ?x)) (not (and (interlocked ?x) (on ?x))))
    :effect (opened ?x))
  (:action close
    :parameters (?x - thing)
    :precondition (and (near ?x) (opened ?x))
    :effect (not (opened ?x)))
  (:action turn-on
    :parameters (?x - thing)
    :precondition (and (switchable ?x) (near ?x) (not (on ?x)) (not (and (interlocked ?x) (opened ?x))))
    :effect (and (on ?x)
                 (forall (?food ?place - thing)
                   (when (and (food ?food) (heats ?x ?place)
                              (or (in ?food ?place) (exists (?pan - thing) (and (in ?food ?pan) (in ?pan ?place)))))
                         (cooked ?food)))))
  (:action turn-off
    :parameters (?x - thing)
    :precondition (and (near ?x) (on ?x) (not (shut-in ?x)))
    :effect (not (on ?x)))
  (:action slice
    :parameters (?x - thing)
    :precondition (and (food ?x) (near ?x) (not (sliced ?x)) (not (shut-in ?x)))
    :effect (sliced ?x))
  (:action dirty :parameters (?x - thing) :precondition (near ?x) :effect (soiled ?x))
  (:action clean :parameters (?x - thing) :precondition (near ?x) :effect (not (soiled ?x)))
  (:action fill
    :parameters (?x - thing ?l - liquid)
    :precondition (and (vessel ?x) (near ?x) (not (filled ?x)))
    :effect (and (filled ?x) (contains ?x ?l)))
  (:action empty
    :parameters (?x - thing)
    :precondition (and (near ?x) (filled ?x))
    :effect (and (not (filled ?x)) (forall (?l - liquid) (not (contains ?x ?l)))))
  (:action pour
    :parameters (?x - thing ?l - liquid ?onto - thing)
    :precondition (and (holding ?x) (contains ?x ?l) (near ?onto) (not (= ?x ?onto)))
    :effect (and (not (filled ?x)) (not (contains ?x ?l)))))
