(define (problem office)
  (:domain tabletop)
  (:objects eraser stapler ballpoint_pen usb_stick headphones notebook adhesive_tape charger - item
            pencil_case recycling_bin filing_cabinet sliding_drawer - container
            desk armchair printer_stand - surface)
  (:init (hand-empty) (fixed recycling_bin) (on-table recycling_bin)
         (fixed filing_cabinet) (on-table filing_cabinet) (fixed sliding_drawer) (on-table sliding_drawer)
         (on eraser desk) (on stapler desk) (on ballpoint_pen desk) (in usb_stick sliding_drawer)
         (on headphones armchair) (on notebook printer_stand) (on adhesive_tape desk)
         (on charger printer_stand) (on pencil_case desk)))
