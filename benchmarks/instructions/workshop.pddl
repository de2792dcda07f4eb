(define (problem workshop)
  (:domain tabletop)
  (:objects hammer screwdriver pliers tape pencil glue_bottle - item
            toolbox crate bucket - container
            shelf mat - surface)
  (:init (hand-empty) (closed toolbox)
         (on-table toolbox) (on-table crate) (on-table bucket)
         (on-table hammer) (on-table screwdriver) (on-table pliers) (on-table glue_bottle)
         (in tape crate) (on pencil shelf)))
