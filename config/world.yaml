# docs/reference/world.md lists every parameter. The wildcard makes these apply in any namespace.
/**/world:
  ros__parameters:
    timeout: 60.0
    max_replans: 20
