"""Render a template, run it, trace it, and own the scratch that it leaves."""
