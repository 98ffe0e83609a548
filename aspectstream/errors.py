"""The error that a command reports as one message, with no traceback."""


class CommandError(Exception):
    """The user can put this right, and the message says how."""
