(forall (?c - container) (always-within 3 (open ?c) (closed ?c)))   ; close it again in time
(sometime-before (in pliers toolbox) (in hammer crate))             ; the hammer first
(always (not (touches glue_bottle)))
