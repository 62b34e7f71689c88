"""spaCy components: the event tagger, the scope finders and the filter."""
