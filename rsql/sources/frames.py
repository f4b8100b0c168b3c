"""Data frames in this process."""

from typing import Any

import pyarrow as pa

from rsql.errors import InputError


def to_arrow(data: Any) -> pa.Table:
    library = type(data).__module__.partition(".")[0]
    try:
        if isinstance(data, pa.Table):
            return data
        if library == "pyarrow" and hasattr(data, "to_table"):
            return data.to_table()  # a dataset
        if library == "pandas" and hasattr(data, "columns"):
            return pa.Table.from_pandas(data.rename(columns=str), preserve_index=False)
        if library == "polars" and hasattr(data, "lazy"):
            return data.lazy().collect().to_arrow()
        if isinstance(data, dict) or hasattr(data, "__arrow_c_stream__"):
            return pa.table(data)
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        cause = "; ".join(map(str, error.args))
        raise InputError(f"The frame cannot be read: {cause}. Each column needs a single type.") from error
    raise InputError(
        f"A {type(data).__name__} is not a table. Give a path, a URL, a connection, "
        "or an Arrow, pandas or Polars frame."
    )
