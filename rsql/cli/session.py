"""One run of a command: the table that it opens, its progress bar, and how its result comes out."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import rsql
from rsql.cli.options import Columns, Output, Printing, Rows
from rsql.errors import InputError, printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from rsql.display import Result, RowResult

_QUIET_SECONDS = 0.7  # quick work shows no bar


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Session:
    def __init__(self, source: str, groups: dict[type, Any]) -> None:
        self.source, self._groups = source, groups
        self._output: Output = groups.get(Output) or Output(**vars(groups.get(Printing, Printing())))
        self._resources = ExitStack()
        self._bar: Progress | None = None
        self._started = time.monotonic()

    def __enter__(self) -> Self:
        if self._output.output:
            from rsql.output import TABLE_ENDINGS

            self.check_target(self._output.output, TABLE_ENDINGS)
        return self

    def __exit__(self, *_: object) -> None:
        self._hide_bar()
        self._resources.close()

    def check_target(self, path: str | None, endings: tuple[str, ...] = (), *inputs: str | None) -> None:
        """Before any work: a file to write must be writable, and not one that is being read."""
        from rsql.output import check_target
        from rsql.sources.files import matching

        if path is not None and (target := check_target(path, endings)).exists():
            labels = self._groups.get(Rows, Rows()).labels
            read = [own for pattern in (self.source, labels, *inputs) if pattern for own in matching(pattern)]
            if any(Path.samefile(target, own) for own in read):
                raise InputError(f"{path} is also the input, and rsql never overwrites your data.")

    def protect(self, path: str | None) -> None:
        """Another input, which the output must not be."""
        self.check_target(self._output.output, (), path)

    def check_picture(self, path: str | None) -> None:
        if path is not None:
            from rsql import plots

            plots.require()
            self.check_target(path, plots.ENDINGS)

    def options(self, *groups: type) -> dict[str, Any]:
        options = {name: value for group in groups for name, value in vars(self._groups[group]).items()}
        return options | {"trace": self._trace if self._output.show_sql else None}

    def open(self, **changes: Any) -> "rsql.DecisionTable":
        options = self.options(Columns, Rows) | changes
        return self._resources.enter_context(rsql.open(self.source, progress=self.progress, **options))

    @staticmethod
    def _trace(sql: str, seconds: float) -> None:
        lines = "\n".join(printable(line) for line in sql.splitlines() if line.strip())
        print(f"-- {seconds * 1000:.1f} ms\n{lines};\n", file=sys.stderr)

    def progress(self, stage: str, done: int, total: int | None) -> None:
        if not sys.stderr.isatty() or time.monotonic() - self._started < _QUIET_SECONDS:
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

            columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
            self._bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.start()
        if not self._bar.tasks or self._bar.tasks[0].description != stage:
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(stage, total=total)
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def printer(self) -> Callable[[tuple[str, ...]], None] | None:
        """Prints sets of names as they are found, unless the result goes out as JSON or to a file."""

        def print_names(names: tuple[str, ...]) -> None:
            self._hide_bar()
            self._started = time.monotonic()
            print(printable(", ".join(names)) or "(none)", flush=True)

        return None if self._output.json or self._output.output else print_names

    def _hide_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def present(self, result: "Result | str | None") -> None:
        self._hide_bar()
        if result is None or isinstance(result, str):
            print(result or "", end="\n" if result else "")
            return
        from rsql.display import RowResult
        from rsql.output import write_table

        if path := self._output.output:
            write_table(
                result.stream() if isinstance(result, RowResult) else result.to_arrow().to_reader(), path
            )
        if self._output.json and isinstance(result, RowResult):
            _stream_json(result)
        elif self._output.json:
            print(json.dumps(result.to_dict(), indent=2))
        elif path and isinstance(result, RowResult):
            say(f"Wrote {path}. {result._summary()}".strip())
        else:
            print(result)


def _stream_json(result: "RowResult") -> None:
    opening = json.dumps({**result._figures(), result._rows_key: []}, indent=2).removesuffix("]\n}")
    separator = "\n    "
    for batch in result._json_batches():
        for item in batch:
            sys.stdout.write(opening + separator + json.dumps(item))
            opening, separator = "", ",\n    "
    print(opening + "\n  ]\n}")
