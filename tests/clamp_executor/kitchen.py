"""A second domain, whose steps also name things that no camera sees."""

KITCHEN = """
(define (domain kitchen)
  (:types food crockery - good zone)
  (:predicates (lying ?g - good ?z - zone) (serves ?c - crockery ?f - food)
               (gripped ?g - good) (idle) (spotless ?c - crockery) (rinsed ?g - good))
  (:action lift :parameters (?g - good ?z - zone)
    :precondition (and (idle) (lying ?g ?z))
    :effect (and (gripped ?g) (not (idle)) (not (lying ?g ?z))))
  (:action lay :parameters (?g - good ?z - zone)
    :precondition (gripped ?g)
    :effect (and (lying ?g ?z) (idle) (not (gripped ?g))))
  (:action take-back :parameters (?f - food ?c - crockery)
    :precondition (and (idle) (serves ?c ?f))
    :effect (and (gripped ?f) (not (idle)) (not (serves ?c ?f))))
  (:action rinse :parameters (?g - good)
    :precondition (idle)
    :effect (rinsed ?g))
  (:action dish-up :parameters (?f - food ?c - crockery)
    :precondition (gripped ?f)
    :effect (and (serves ?c ?f) (idle) (not (gripped ?f)) (not (spotless ?c)))))
"""
BINDING = """
types:
  crockery: {kinds: [container]}
  food: {labels: [apple, pear]}
objects: {counter: zone}
table: counter
predicates:
  lying: {perceived: on}
  serves: {perceived: in, reversed: true}
  gripped: {perceived: held}
  idle: {perceived: hand-empty}
  spotless: {tracked: {labels: [bowl]}}
  rinsed: tracked
skills:
  lift: (pick ?g)
  take-back: (pick ?f)
  rinse: (rinse ?g)
  dish-up: (place_in ?f ?c)
"""
