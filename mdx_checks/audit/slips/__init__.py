"""Whether a false step is a slip, or only leans on something that the page does not state."""
