# Only the fields that CLAMP uses, so this cannot talk to a real MoveIt.
uint32 WORLD_OBJECT_NAMES=8
uint32 WORLD_OBJECT_GEOMETRY=16
uint32 components
