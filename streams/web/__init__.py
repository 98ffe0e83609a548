"""A worker's HTTP server."""
