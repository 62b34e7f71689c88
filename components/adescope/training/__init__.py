"""What training, evaluation and export need beyond the components."""
