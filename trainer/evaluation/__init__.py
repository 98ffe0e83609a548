"""Scores snapshots against labelled data."""
