"""From co-modification counts to the polarity of adjectives. `building` puts the steps together."""
