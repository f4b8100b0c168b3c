"""The command line. It imports the library only when a command runs, so that --help is quick."""

from rsql.cli import reducts, tables
from rsql.cli.app import main

__all__ = ["main", "reducts", "tables"]
