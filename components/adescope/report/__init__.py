"""From results to answers: which events people report for which drug."""
