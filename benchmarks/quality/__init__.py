"""Rebuilds the tables of docs/quality.md."""
