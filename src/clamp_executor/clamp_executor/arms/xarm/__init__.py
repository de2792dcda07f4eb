"""The xArm7, through its maker's SDK."""
