"""The command line, file import and export, and the local Kafka and Valkey."""
