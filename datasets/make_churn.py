"""Write churn.parquet. Leaving depends on the contract, the months, the calls and the fee; the rest is noise."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 20_000
draw = np.random.default_rng(0)

contract = draw.choice(["monthly", "yearly", "two-year"], ROWS, p=[0.5, 0.3, 0.2])
months = draw.integers(1, 73, ROWS)
calls = draw.poisson(1.8, ROWS).clip(max=7)
fee = draw.uniform(15, 120, ROWS).round(2)
risk = np.select(
    [(contract == "monthly") & (months <= 12), (calls >= 4) & (fee > 70), contract == "monthly"],
    [0.8, 0.7, 0.12],
    default=0.03,
)
table = pa.table(
    {
        "customer": [f"C{number:05}" for number in range(1, ROWS + 1)],
        "contract": contract,
        "months": months,
        "calls": calls,
        "fee": fee,
        "region": draw.choice(["north", "south", "east", "west"], ROWS),
        "payment": pa.array(draw.choice(["card", "transfer", "cheque"], ROWS), mask=draw.random(ROWS) < 0.05),
        "paperless": draw.random(ROWS) < 0.6,
        "devices": draw.integers(1, 6, ROWS),
        "churned": np.where(draw.random(ROWS) < risk, "yes", "no"),
    }
)
pq.write_table(table, Path(__file__).with_name("churn.parquet"), compression="zstd")
