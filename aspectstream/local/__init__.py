"""Kafka, Valkey and the system's own roles as child processes of one command."""
