"""Scene files: the user's own table, as a task for the simulator. `reading.read_scene` is the way in."""
