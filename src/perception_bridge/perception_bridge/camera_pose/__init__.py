"""The files that say where the camera is: our own, and those of other tools."""
