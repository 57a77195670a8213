"""Text as the input and the output of a language model."""
