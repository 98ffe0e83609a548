"""Errors that the command line and the stream catch without importing the trainer's libraries."""


class OptionError(ValueError):
    """A user's seeds or aspect edits cannot be read, or do not fit the snapshot."""
