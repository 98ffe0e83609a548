"""Layers for the parser and the reader. No row's result depends on the rest of its batch."""
