"""Turn a template of `sql/` into a statement."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rsql.engines.dialects import Dialect

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the templates inside the package; a checkout keeps them beside it.
_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


@cache
def _environment(dialect: Dialect) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(dialect=dialect, zip=zip)
    environment.filters.update(ident=dialect.ident, literal=dialect.literal, code_point=ord)
    return environment


def render(template: str, dialect: Dialect, /, **context: object) -> str:
    return _environment(dialect).get_template(f"{template}.sql").render(context).strip()


def expand(macro: str, dialect: Dialect, /, *arguments: object) -> str:
    """One macro of `sql/macros/`, named as "file.macro"."""
    file, name = macro.split(".")
    module = _environment(dialect).get_template(f"macros/{file}.sql").module
    return str(getattr(module, name)(*arguments)).strip()
