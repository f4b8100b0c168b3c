"""What a program can see of rsql, through its public face alone.

`python -m tests.frozen.observe > tests/frozen/COMMIT.json` records a release. A record is never edited.
"""

import inspect
import json
import os
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import typer

import rsql
import rsql.sklearn
from rsql.cli.app import app

ROOT = Path(__file__).resolve().parents[2]
STORED = Path(__file__).parent / "stored"

SUNBURN = "datasets/sunburn.csv -d result --id name"
ZOO = "datasets/zoo.parquet -d class"
VOTE = "datasets/vote.parquet -d class"
CHURN = "datasets/churn.parquet -d churned --id customer"
GENES = "datasets/all_leukemia.parquet -d class --discretize sigma"
COMMANDS = [
    "inspect datasets/sunburn.csv",
    f"inspect {CHURN} --discretize quantile:4 --discretize months=width:3",
    f"dependency {SUNBURN} --using hair",
    f"classes {SUNBURN} --using hair",
    "classes datasets/zoo.parquet -d class --using milk,eggs",
    f"approximate {SUNBURN} --value none",
    f"approximate {ZOO} --using legs --beta 0.8",
    f"conflicts {SUNBURN}",
    f"core {VOTE}",
    f"check {ZOO} --using legs,milk,aquatic --margin 0.2",
    f"reduct {ZOO} --explain 2",
    f"reduct {VOTE} --method ordered --seed 3 --measure entropy --margin 0.05",
    f"reduct {VOTE} --method probe",
    f"reduct {ZOO} --method shortest",
    f"reduct {CHURN} --discretize mdl --sample-rows 3000 --seed 2",
    f"reduct {GENES}",
    f"reducts {ZOO} -n 4 --seed 5 --importance",
    f"reducts {VOTE} -n 4 --method rr-das --clusters 4 --seed 1",
    f"reducts {SUNBURN} --method all",
    "keys datasets/sunburn.csv",
    f"cluster {ZOO} --clusters 4 --dissimilarity relative",
    f"cluster {STORED}/clustering-1.json --clusters 2",
    f"substitutes {ZOO} -n 1",
    f"compare {ZOO} --clusters 3 -n 3 --repeats 2 --method or-das",
    f"rules {SUNBURN}",
    f"rules {CHURN} --discretize mdl --learner cover",
    f"rules {VOTE} --learner ensemble -n 2 --seed 4",
    f"evaluate {VOTE} --folds 3 --seed 7",
    f"evaluate {CHURN} --discretize mdl --learner cover --default majority",
    f"evaluate {ZOO} --test datasets/zoo.parquet",
]
MISTAKES = [
    f"reduct {SUNBURN} --margin 2",
    f"reduct {SUNBURN} -x absent",
    f"reduct {SUNBURN} --order hair",
    f"reducts {SUNBURN} --limit 2",
    f"rules {SUNBURN} --max-rules 2",
    "core absent.csv",
    "conflicts datasets/sunburn.csv",
]
_UNSTEADY = ("seconds", "warnings")  # a clock, and wording


def _parameters(function):
    return {
        name: [
            place if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else parameter.kind.name,
            repr(parameter.default),
        ]
        for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items())
    }


def _methods(owner):
    return {
        name: _parameters(member)
        for name, member in inspect.getmembers(owner, inspect.isfunction)
        if name[0] != "_" and member.__module__.startswith("rsql")
    }


def signatures():
    seen = {"open": _parameters(rsql.open), "load": _parameters(rsql.load)}
    seen["exports"] = dict.fromkeys([*rsql.__all__, *rsql.sklearn.__all__], True)
    seen["DecisionTable"] = _methods(rsql.DecisionTable)
    for name in rsql.sklearn.__all__:
        estimator = getattr(rsql.sklearn, name)
        seen[name] = _methods(estimator) | {"new": _parameters(estimator)}
    for name in ("RsqlError", "InputError", "UnknownColumnError", "QueryError", "RsqlWarning"):
        seen[name] = {base.__name__: True for base in getattr(rsql, name).__mro__}
    return seen


def results():
    """The public fields and methods of each kind of result."""
    with (
        warnings.catch_warnings(action="ignore"),
        rsql.open(ROOT / ZOO.split()[0], decision="class") as table,
    ):
        asked = ["inspect", "dependency", "classes", "conflicts", "regions", "core", "check", "reduct"]
        asked += ["reducts", "keys", "cluster", "substitutes", "rules", "evaluate"]
        made = {name: getattr(table, name)() for name in asked}
        made["approximate"] = table.approximate(concept="legs > 2")
        made["importance"] = table.importance(made["reducts"])
        made["compare"] = table.compare(n=2, repeats=1, method="or-dad")
        made["predict"] = made["rules"].predict(ROOT / ZOO.split()[0])
        made |= {"step": made["reduct"].steps[0], "rule": made["rules"][0], "member": made["reducts"][0]}
        made["column"] = made["inspect"].columns[0]
    return {
        name: {field: True for field in dir(result) if field[0] != "_"} | _methods(type(result))
        for name, result in made.items()
    }


def flags():
    return {
        name: {
            flag: [repr(option.default), option.multiple, option.required]
            for option in command.params
            for flag in (*option.opts, *option.secondary_opts)
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def _steady(value):
    if isinstance(value, dict):
        return {key: type(v).__name__ if key in _UNSTEADY else _steady(v) for key, v in value.items()}
    return list(map(_steady, value)) if isinstance(value, list) else value


def name_of(command):
    return command.replace(str(STORED), "STORED")


def run(command):
    words = [sys.executable, "-m", "rsql", *command.split(), "--json"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    return {"exit": done.returncode} | ({} if done.returncode else _steady(json.loads(done.stdout)))


def files():
    """What `save` writes, what it predicts, and the keys of a report."""
    with tempfile.TemporaryDirectory() as folder:
        run(f"rules {SUNBURN} --save {folder}/model.json")
        report = run(f"report {SUNBURN} -o {folder}/page.html")
        return {
            "predict": run(f"predict {folder}/model.json datasets/sunburn.csv --id name --details"),
            "report": {key: type(value).__name__ for key, value in report.items()},
            **{name: rsql.load(STORED / name).to_dict() for name in ("model-1.json", "clustering-1.json")},
        }


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        answers = dict(
            zip(map(name_of, COMMANDS + MISTAKES), pool.map(run, COMMANDS + MISTAKES), strict=True)
        )
    record = {part.__name__: part() for part in (signatures, results, flags, files)} | answers
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
    print("{\n" + ",\n".join(lines) + "\n}")
