"""What docs/benchmarks.md measures: accuracy, links and speed."""
