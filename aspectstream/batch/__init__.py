"""Analysis and training on files, with no servers."""
