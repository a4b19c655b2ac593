"""What the command line does: checks files as their sites would, without building anything."""
