"""What a model computes and costs: compare, diff, profile and summary."""
