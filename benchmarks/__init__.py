"""The measurements behind docs/figures.md. Run each as `python -m benchmarks.NAME [DATA]`."""
