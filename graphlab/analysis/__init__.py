"""What a model computes and costs: run, compare, diff, profile and sizes."""
