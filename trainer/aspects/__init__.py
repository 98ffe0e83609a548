"""From sentences to named aspects and their tagger. `discovery` puts the steps together."""
