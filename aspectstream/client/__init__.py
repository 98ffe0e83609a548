"""A running system seen from outside: its addresses, its topics and its HTTP interface."""
