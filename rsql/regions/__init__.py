"""Which rows look the same, which are certain, and which contradict each other."""
