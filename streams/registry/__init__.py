"""Records in Confluent's framing: reviews in Avro, Protobuf or JSON Schema, and events in Avro."""
