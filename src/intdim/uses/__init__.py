"""What a dimension is for: sizes to keep, odd rows and columns to choose. Each has a result."""
