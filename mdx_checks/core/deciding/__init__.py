"""From the rulings on each reading to one for each step: premises, arrows and alternatives."""
