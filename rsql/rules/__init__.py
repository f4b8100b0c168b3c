"""Induce rules, merge them, save them, predict with them, and write them as SQL."""
