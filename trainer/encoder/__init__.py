"""Builds a language's encoder. Needs PyTorch, and is no part of a retrain."""
