"""What Redis holds. Only this package knows its keys and commands; the others pass a `State` to it."""
