"""Reviews, snapshots and results on disk."""
