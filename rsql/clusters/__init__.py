"""Group attributes by their dissimilarities."""
