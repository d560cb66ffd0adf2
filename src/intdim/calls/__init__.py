"""One module for each public call: index the data, ask, explain."""
