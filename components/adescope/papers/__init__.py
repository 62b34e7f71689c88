"""The experiments of the two papers behind adescope, run with its own components."""
