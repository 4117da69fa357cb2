"""What leaves a run: outputs, reports and alerts."""
