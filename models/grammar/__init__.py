"""What the rules make of a parse. It depends on the language, and never on a snapshot."""
