"""Sends reviews through random faults, and compares the result with a fault-free run. See docs/operations.md."""
