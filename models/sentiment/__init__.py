"""Finds opinions and judges their polarity. `reading` puts the steps together."""
