"""What Redis holds: reviews and their counts, models, and what the roles tell each other."""
