"""The dashboard role: keeps the file of the `dashboard` package in step with Kafka and Redis, and serves it."""
