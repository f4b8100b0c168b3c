"""The engines that count where the table lives. A driver is imported only when its engine is wanted."""

from contextlib import ExitStack
from importlib import import_module
from typing import Any, NamedTuple

from rsql.engines.base import Engine, Trace
from rsql.errors import optional_module


class Server(NamedTuple):
    title: str
    module: str  # of this folder, with a function `open_engine`
    schemes: tuple[str, ...]
    driver: str
    package: str


SERVERS = (
    Server("PostgreSQL", "postgres", ("postgresql://", "postgres://"), "psycopg", "'psycopg[binary]'"),
    Server("Spark", "spark", ("sc://",), "pyspark", "'pyspark[connect]'"),
)


def engine_for(given: Any, trace: Trace | None, resources: ExitStack) -> Engine | None:
    """For a server's URL, or an object of its driver."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(given).__mro__}
    for server in SERVERS:
        if server.driver in libraries or (isinstance(given, str) and given.startswith(server.schemes)):
            optional_module(server.driver, package=server.package, purpose=server.title)
            engine: Engine = import_module(f"rsql.engines.{server.module}").open_engine(
                given, trace, resources
            )
            return resources.enter_context(engine)
    return None
