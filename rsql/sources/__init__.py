"""Files, frames and URLs become a relation on an engine."""
