"""From a Spec and a frame to the arrays of a model."""
