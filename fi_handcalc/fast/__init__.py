"""What makes the methods quick: compiled loops, batches and threads. No lesson depends on it."""
