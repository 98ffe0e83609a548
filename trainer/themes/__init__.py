"""Finds and names the specific things that people say."""
