"""Converters from labelled corpora to `.spacy` files."""
