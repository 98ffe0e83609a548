"""The worker role. A review goes through `agents`, `analysis` and `reading`, then `delivery`."""
