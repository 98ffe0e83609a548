"""What each command does. `aspectstream.cli` imports one only when it is called."""
