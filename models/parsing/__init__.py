"""Text to tokens, sentences and dependency trees."""
