"""`open` and `DecisionTable`: the face of the library."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, Self

from rsql import stored
from rsql.analysis import checks, family, inspection, plain_sql
from rsql.analysis import regions as sets
from rsql.analysis.clusterer import Clusterer
from rsql.analysis.clusters import Clustering, read_clustering
from rsql.analysis.comparison import Comparison, Several, Study
from rsql.analysis.enumeration import Enumeration, Keys
from rsql.analysis.evaluation import Evaluation, Evaluator
from rsql.analysis.importance import Importance, importance
from rsql.analysis.learning import Learning, warn_of_weak_rules
from rsql.analysis.pools import Labels, Narrowing, resolve
from rsql.analysis.predictions import is_majority
from rsql.analysis.reduct import Reduct
from rsql.analysis.rule_set import RuleSet, read_rules
from rsql.analysis.searching import Search
from rsql.analysis.substitutes import Substitutes, substitutes
from rsql.analysis.workspace import Workspace, check_seed
from rsql.engines.base import Trace
from rsql.engines.duckdb import DuckDBEngine
from rsql.errors import InputError, check_at_least, check_choice, collecting
from rsql.output import StrPath
from rsql.prepare.choices import Choices, Discretize, choose
from rsql.prepare.run import prepare
from rsql.search.goal import Goal, Margin, Progress
from rsql.sources.opening import Access, Opener
from rsql.sources.reading import Reading, texts
from rsql.sources.source import Columns, Source


def open(
    source: Any,
    *,
    decision: Columns = None,
    attributes: Columns = None,
    exclude: Columns = None,
    id: Columns = None,
    table: str | None = None,
    query: str | None = None,
    filter: str | None = None,
    long: Columns = None,
    pull: bool = False,
    sample_rows: int | None = None,
    discretize: Discretize = None,
    categorical: Columns = None,
    ignore_case: bool = False,
    null: Columns = None,
    header: bool = True,
    skip: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    transpose: bool = False,
    labels: Any = None,
    seed: int = 0,
    memory_limit: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    trace: Trace | None = None,
) -> "DecisionTable":
    """Open a table for analysis. Close it after use, best with a `with` block.

    `source` is a path, a glob, a URL, a frame, a connection or a Spark session. For a database, `table`
    or `query` says what to read. `progress(stage, done, total)` follows long work, and
    `trace(sql, seconds)` receives each statement. docs/python.md has the rest.
    """
    access = Access(table, query, filter, long, pull, ignore_case, memory_limit, threads, trace)
    reading = Reading(
        encoding,
        delimiter,
        decimal,
        date_format,
        header,
        skip,
        texts(null),
        texts(categorical),
        sheet,
        transpose,
        labels,
    )
    with ExitStack() as resources:
        opener = Opener(access, reading, resources)
        with collecting() as notes:
            whole = opener.open(source, texts(decision), texts(id))
        choosing: dict[str, Any] = {
            "decision": decision,
            "attributes": attributes,
            "exclude": exclude,
            "id": id,
            "discretize": discretize,
            "categorical": categorical,
            "sample_rows": sample_rows,
        }
        rows = opener.pulled(whole, _choices(whole, choosing).columns) if pull else whole

        def workspace(changes: dict[str, Any]) -> Workspace:
            options = choosing | changes
            choices, size = _choices(whole, options), options["sample_rows"]
            sample = None if size is None else opener.sampled(rows, choices.columns, size, check_seed(seed))
            prepared, more = prepare(sample or rows, choices)
            space = Workspace(prepared, seed, progress)
            space.origin, space.sampled_from, space.notes = whole.origin, sample and rows, list(notes)
            space.reading = reading
            for note in more:
                space.warn_once(note)
            if isinstance(space.engine, DuckDBEngine) and space.engine.borrowed:
                _ = space.counter  # now, while the table is as it was profiled: its owner may change it later
            return space

        space = workspace({})
        opener.resources = resources.pop_all()
        return DecisionTable(space, workspace, opener.resources)


def _choices(source: Source, options: dict[str, Any]) -> Choices:
    names = ("decision", "attributes", "exclude", "discretize", "categorical")
    return choose(source, ids=options["id"], **{name: options[name] for name in names})


def load(path: StrPath) -> Any:
    """What `save` wrote: a clustering, or a model of rules."""
    return stored.load(path, {"model": read_rules, "clustering": read_clustering})


class DecisionTable:
    """A table with its attributes and decision chosen. Made by `rsql.open`.

    `using` names a set of attributes, and means all of them when left out.
    """

    def __init__(
        self, space: Workspace, workspace: Callable[[dict[str, Any]], Workspace], resources: ExitStack
    ) -> None:
        self._space, self._workspace, self._resources = space, workspace, resources

    def _rechosen(self, changes: dict[str, Any]) -> "DecisionTable":
        """The same rows, not read again, with other columns, bins or sample. It closes with this table."""
        return DecisionTable(self._workspace(changes), self._workspace, ExitStack())

    @property
    def attributes(self) -> tuple[str, ...]:
        return self._space.prepared.names

    @property
    def decision(self) -> tuple[str, ...]:
        return self._space.prepared.choices.decision

    @property
    def rows(self) -> int:
        return self._space.prepared.rows

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        decision = ", ".join(self.decision) or "none"
        return (
            f"<DecisionTable: {self.rows:,} rows, {len(self.attributes):,} attributes, decision {decision}>"
        )

    def inspect(self) -> inspection.Inspection:
        """Each column's type, distinct values and NULLs, and the flags that the table needs."""
        return inspection.inspect(self._space)

    def dependency(self, using: Columns = None) -> sets.Dependency:
        """How far the attributes decide the outcome."""
        return sets.dependency(self._space, using)

    def classes(self, using: Columns = None, *, id: Columns = None) -> sets.Classes:
        """The groups of rows that are equal on the attributes; with an id, the rows of each."""
        return sets.classes(self._space, using, id)

    def conflicts(self, using: Columns = None, *, id: Columns = None) -> sets.Conflicts:
        """The rows that are equal on the attributes and differ in the decision."""
        return sets.conflicts(self._space, using, id)

    def approximate(
        self,
        using: Columns = None,
        *,
        value: Any = None,
        concept: str | None = None,
        id: Columns = None,
        beta: Margin = 1,
    ) -> sets.Approximation:
        """The lower, boundary and negative regions of a decision `value`, or of a `concept` in SQL."""
        return sets.approximate(self._space, using, value, concept, id, beta)

    def regions(self, using: Columns = None, *, beta: Margin = 1) -> sets.Regions:
        """The sizes of those regions for every value of the decision."""
        return sets.regions(self._space, using, beta)

    def core(
        self, *, criterion: str | None = None, margin: Margin = 0, progress: Progress | None = None
    ) -> checks.Core:
        """The attributes that every reduct has, as a tuple of names."""
        space = self._space
        return checks.core(space, Goal(space.limits, criterion, margin=margin), space.progress(progress))

    def check(
        self, using: Columns = None, *, criterion: str | None = None, margin: Margin = 0
    ) -> checks.Check:
        """Whether the attributes are a reduct, and what each contributes."""
        return checks.check(self._space, using, Goal(self._space.limits, criterion, margin=margin))

    def reduct(
        self,
        *,
        method: str = "greedy",
        criterion: str | None = None,
        measure: str = "gini",
        margin: Margin = 0,
        core_first: bool = False,
        prune: bool = True,
        explain: int | None = None,
        require: Columns = None,
        order: Columns = None,
        time_limit: float | None = None,
        clusters: int | None = None,
        groups: Any = None,
        drop: Labels = None,
        within: Labels = None,
        screen: float | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> Reduct:
        """A few attributes that decide as much as all of them. Without a decision, an absolute reduct."""
        space = self._space
        return Search(
            space,
            method=method,
            criterion=criterion,
            measure=measure,
            margin=margin,
            core_first=core_first,
            prune=prune,
            explain=explain,
            require=require,
            order=order,
            time_limit=time_limit,
            narrowing=Narrowing(clusters, groups, drop, within, screen),
            seed=space.seed(seed),
            progress=space.progress(progress),
        ).run()

    def reducts(
        self,
        n: int = 10,
        *,
        method: str = "random",
        candidates: int | None = None,
        limit: int | None = None,
        max_size: int | None = None,
        time_limit: float | None = None,
        found: Callable[[tuple[str, ...]], object] | None = None,
        criterion: str | None = None,
        measure: str = "gini",
        margin: Margin = 0,
        clusters: int | None = None,
        groups: Any = None,
        drop: Labels = None,
        within: Labels = None,
        screen: float | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> family.Family:
        """A family of `n` reducts. Run i depends on the seed and i alone.

        The method "all" finds every reduct instead, within the limits, and hands each to `found` at once.
        """
        space = self._space
        check_choice("method", method, (*family.METHODS, "all"))
        check_at_least("the number of reducts", n, 1)
        check_at_least("candidates", candidates, 1)
        goal, seed, progress = (
            Goal(space.limits, criterion, measure, margin),
            space.seed(seed),
            space.progress(progress),
        )
        narrowing, enumeration = (
            Narrowing(clusters, groups, drop, within, screen),
            Enumeration(limit, max_size, time_limit, found),
        )
        if method == "all":
            narrowing.refuse("all")
            return enumeration.reducts(space, goal, progress)
        if any(option is not None for option in vars(enumeration).values()):
            raise InputError(
                "limit, max-size and time-limit are for --method all. For more or fewer runs, use -n."
            )
        pool = narrowing.pool(space, method, seed, progress)
        return family.family(space, goal, method, pool, n, candidates, seed, progress)

    def keys(
        self,
        *,
        limit: int | None = None,
        max_size: int | None = None,
        time_limit: float | None = None,
        found: Callable[[tuple[str, ...]], object] | None = None,
        progress: Progress | None = None,
    ) -> Keys:
        """The minimal sets of attributes that tell rows apart as all attributes do. `found` gets each at once."""
        return Enumeration(limit, max_size, time_limit, found).keys(
            self._space, self._space.progress(progress)
        )

    def importance(
        self, reducts: Iterable[Columns], *, seed: int | None = None, progress: Progress | None = None
    ) -> Importance:
        """Each attribute's frequency and mean significance in a family, beside those of shuffled columns."""
        return importance(self._space, reducts, self._space.seed(seed), self._space.progress(progress))

    def cluster(
        self,
        clusters: int | None = None,
        *,
        dissimilarity: str = "direct",
        grouping: str = "ward",
        groups: Any = None,
        screen: float | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> Clustering:
        """Groups of attributes that discern the same pairs of rows; or the figures of your own `groups`."""
        space = self._space
        clusterer = Clusterer(space, screen, space.seed(seed), space.progress(progress))
        return resolve(space, clusterer, clusters, groups, dissimilarity, grouping, medoids=True)

    def substitutes(
        self, using: Columns = None, *, n: int = 3, criterion: str | None = None, margin: Margin = 0
    ) -> Substitutes:
        """The `n` nearest stand-ins for each attribute of a reduct, by default the greedy one."""
        space = self._space
        check_at_least("the number of substitutes", n, 1)
        using = self.reduct(criterion=criterion, margin=margin) if using is None else using
        return substitutes(
            space, Goal(space.limits, criterion, margin=margin), space.prepared.positions(using), n
        )

    def compare(
        self,
        *,
        grouping: Several = None,
        clusters: Several = None,
        method: Several = None,
        candidates: Several = None,
        n: int = 10,
        repeats: int = 5,
        screen: float | None = None,
        criterion: str | None = None,
        measure: str = "gini",
        margin: Margin = 0,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> Comparison:
        """Families of `n` reducts for every grouping, number of clusters, method and number of candidates."""
        space = self._space
        goal, seed, progress = (
            Goal(space.limits, criterion, measure, margin),
            space.seed(seed),
            space.progress(progress),
        )
        study = Study(space, goal, Clusterer(space, screen, seed, progress), n, repeats, seed, progress)
        return study.run(grouping, clusters, method, candidates)

    def rules(self, *, seed: int | None = None, progress: Progress | None = None, **options: Any) -> RuleSet:
        """If-then rules, by the `learner` "reduct", "cover" or "ensemble". docs/rules.md lists the options."""
        space, learning = self._space, Learning.of(options)
        learnt = learning.run(space, space.seed(seed), space.progress(progress))
        warn_of_weak_rules(learnt, learning.target is not None)
        return RuleSet(learnt)

    def evaluate(
        self,
        *,
        folds: int = 5,
        test: Any = None,
        test_table: str | None = None,
        default: str | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> Evaluation:
        """The accuracy of `rules(**options)` over stratified folds, or on a `test` source."""
        space = self._space
        evaluator = Evaluator(
            space, Learning.of(options), is_majority(default), space.seed(seed), space.progress(progress)
        )
        if test is None:
            return evaluator.on_folds(folds)
        return evaluator.on_test(test, vars(space.reading) | {"table": test_table})

    def sql(
        self,
        question: str,
        *,
        using: Columns = None,
        value: Any = None,
        concept: str | None = None,
        beta: Margin = 1,
        dialect: str | None = None,
    ) -> str:
        """A query that stands alone: for classes, approximate, conflicts, dependency, pairs, core or votes."""
        space = self._space
        return plain_sql.of_table(
            space.prepared,
            space.origin,
            question,
            using=using,
            value=value,
            concept=concept,
            beta=beta,
            dialect=dialect,
        )
