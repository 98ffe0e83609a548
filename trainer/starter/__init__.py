"""Builds the starter snapshots that ship in the package. Needs the `teachers` extra."""
