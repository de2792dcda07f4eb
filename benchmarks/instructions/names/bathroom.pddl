(define (problem bathroom)
  (:domain tabletop)
  (:objects toothbrush shampoo hair_dryer washcloth razor toilet_paper comb band_aid - item
            pail bathtub washbasin medicine_cabinet - container
            shelf bath_mat windowsill - surface)
  (:init (hand-empty) (fixed bathtub) (on-table bathtub) (fixed washbasin) (on-table washbasin)
         (fixed medicine_cabinet) (on-table medicine_cabinet) (on toothbrush shelf) (in shampoo bathtub)
         (on hair_dryer shelf) (in washcloth washbasin) (on razor windowsill) (on toilet_paper windowsill)
         (on comb shelf) (on band_aid shelf) (on pail bath_mat)))
