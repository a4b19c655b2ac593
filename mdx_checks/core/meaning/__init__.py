"""From syntax to graphs: declarations, inference, and the reading of overloaded notation."""
