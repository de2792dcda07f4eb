# Only the fields that CLAMP uses, so this cannot talk to a real MoveIt.
CollisionObject[] collision_objects
