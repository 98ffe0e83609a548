"""Reads reviews with a snapshot: parse, modifications, aspects, opinions, polarity."""
