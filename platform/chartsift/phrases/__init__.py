"""The parts of the `phrases` kind."""
