"""Expression graphs with symbolic shapes, their derivatives and their evaluation."""
