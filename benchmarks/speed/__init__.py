"""Rebuilds the tables of docs/performance.md. Nothing else should run on the machine meanwhile."""
