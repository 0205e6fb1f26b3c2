"""One file for each way to measure. None of them asks a library for its answer."""
