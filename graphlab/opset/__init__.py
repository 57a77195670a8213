"""What is known about each operator type: its schema, its traits and the element types."""
