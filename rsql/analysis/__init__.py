"""Each question that a table answers: check its options, run it, and name the result."""
