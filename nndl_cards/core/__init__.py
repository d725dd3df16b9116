"""What every other part stands on: errors, examples, estimates, files and parallel runs."""
