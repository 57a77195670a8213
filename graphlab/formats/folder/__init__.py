"""Model folders: a model with its tokenizer and configuration, as optimum-intel writes them."""
