"""Turns a corpus, counts and labels into a snapshot, and measures snapshots."""
