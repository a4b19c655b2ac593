"""Two kinds of number behind one interface: batched doubles, and balls of any precision."""
