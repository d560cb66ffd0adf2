"""Ways to split the data into parts that differ in dimension."""
