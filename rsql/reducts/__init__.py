"""Which few columns decide: one reduct, many, all or the shortest, and what each column is worth."""
