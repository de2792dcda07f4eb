"""Hand-eye calibration with a ChArUco board."""
