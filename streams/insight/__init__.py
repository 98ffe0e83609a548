"""From events to answers: running tallies, the dashboard and its JSON, the report, and alerts."""
