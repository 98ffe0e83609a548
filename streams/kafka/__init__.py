"""Kafka: Faust for consuming, aiokafka for everything else, and how both log in."""
