{# The measures, and the arithmetic that every counter shares.
   A measure sums what the classes leave undecided. A class has its rows n, and `squares`, the sum of the
   squares of its decisions' rows. A macro NAME_of_cell gives it one more figure, NAME_cells:
   the sum or the greatest of that over its decisions.
   `exact` is a type that holds the square of a count. #}
{% macro undecided_rows(exact) %}CAST(sum(CASE WHEN n * n > squares THEN n ELSE 0 END) AS {{ dialect.bigint }}){% endmacro %}
{% macro undiscerned_pairs(exact) %}CAST({{ dialect.half("sum(n * n - squares)") }} AS {{ exact }}){% endmacro %}
{% macro gini(exact) %}sum(CAST(n * n - squares AS {{ dialect.double }}) / CAST(n AS {{ dialect.double }})){% endmacro %}
{% macro entropy(exact) %}sum(CASE WHEN n * n > squares THEN {{ entropy_of_cell("n") }} - entropy_cells ELSE 0 END){% endmacro %}
{% macro entropy_of_cell(n) %}{{ n }} * ln(CAST(greatest({{ n }}, 1) AS {{ dialect.double }})){% endmacro %}

{% macro exceptions(exact) %}CAST(sum(n - exceptions_cells) AS {{ dialect.bigint }}){% endmacro %}
{% macro exceptions_of_cell(n) %}{{ n }}{% endmacro %}

{# NAME_cells, where each decision's rows are one of the columns `counts`. #}
{% macro of_columns(measures, counts) %}
{% for measure in measures if measure.of_cells %}
    {% set each = [] %}
    {% for n in counts %}{% set _ = each.append(dialect.expand("measures.%s_of_cell" % measure.column, n)) %}{% endfor %}
        , {{ each | join(" + ") if measure.of_cells == "sum" else "greatest(%s)" % each | join(", ") }} AS {{ measure.column }}_cells
{% endfor %}
{% endmacro %}

{% macro each_measure(measures, exact) %}
{% for measure in measures %}
    {{ dialect.expand("measures." ~ measure.column, exact) }} AS {{ measure.column }}{{ "," if not loop.last }}
{% endfor %}
{% endmacro %}

{# From cells to what each set of attributes leaves undecided.
   In:  the CTE cells (question, the columns `keys` that name a class, n), a row for each class and decision.
   Out: for each question its cells, and each of `measures`. #}
{% macro tallies(keys, measures, exact) %}
classes AS (
    SELECT
        question, count(*) AS decisions, CAST(sum(n) AS {{ exact }}) AS n,
        CAST(sum(CAST(n AS {{ exact }}) * n) AS {{ exact }}) AS squares
        {%- for measure in measures if measure.of_cells %}, {{ measure.of_cells }}({{ dialect.expand("measures.%s_of_cell" % measure.column, "n") }}) AS {{ measure.column }}_cells{% endfor %}

    FROM cells
    GROUP BY question, {{ keys | join(", ") }}
)
SELECT
    question, CAST(sum(decisions) AS {{ dialect.bigint }}) AS cells,
{{ each_measure(measures, exact) -}}
FROM classes
GROUP BY question
{% endmacro %}

{# A candidate's gini gain, beside the mean and variance of that gain were decisions shuffled within classes.
   In:  the CTE counts (question, the columns `keys` that name a class of the base, the candidate's value v,
        the decision d, n as a double).
   A class of n rows and impurity G, cut into v parts, gains n G (v - 1) / (n - 1) by chance. The gain is
   the trace of a product of two centred matrices, one from the parts and one from the decisions, so its
   variance over all shuffles follows from their traces, their squares' traces and their diagonals. #}
{% macro chances(keys) %}
{% set class = "question, " ~ keys | join(", ") %}
by_part AS (
    SELECT {{ class }}, sum(n) AS n, sum(n * n) AS squares FROM counts GROUP BY {{ class }}, v
), parts AS (
    SELECT {{ class }}, count(*) AS parts, sum(n) AS n, sum(1 / n) AS inverses, sum((n * n - squares) / n) AS left_after
    FROM by_part GROUP BY {{ class }}
), by_decision AS (
    SELECT {{ class }}, sum(n) AS n FROM counts GROUP BY {{ class }}, d
), mixed AS (
    SELECT {{ class }}, sum(n * n) AS squares, sum(n * n * n) AS cubes
    FROM by_decision GROUP BY {{ class }} HAVING count(*) > 1
), traces AS (
    SELECT
        question, parts, n, left_after,
        parts - 1 AS a,
        inverses - (2 * parts - 1) / n AS a_diagonal,
        (n * n - squares) / n AS b,
        squares - 2 * cubes / n + power(squares / n, 2) AS b_squared,
        n - 2 * squares / n + 4 * cubes / (n * n) - 3 * squares * squares / (n * n * n) AS b_diagonal
    FROM parts LEFT JOIN mixed USING ({{ class }})
)
SELECT
    question,
    COALESCE(sum(b - left_after), 0) AS gain,
    COALESCE(sum(a * b / NULLIF(n - 1, 0)), 0) AS expected,
    COALESCE(sum(
        CASE WHEN n > 2 THEN
            2 * ((n - 1) * a - a * a) * ((n - 1) * b_squared - b * b) / ((n - 1) * (n - 1) * (n + 1) * (n - 2))
        END
        + CASE WHEN n > 3 THEN
            (n * (n + 1) * a_diagonal - (n - 1) * (a * a + 2 * a))
            * (n * (n + 1) * b_diagonal - (n - 1) * (b * b + 2 * b_squared))
            / ((n + 1) * n * (n - 1) * (n - 2) * (n - 3))
        ELSE 0 END
    ), 0) AS variance,
    CAST(sum(parts) AS {{ dialect.bigint }}) AS classes
FROM traces
GROUP BY question
{% endmacro %}

{# A label for a class of all attributes, such that a reduct must part exactly the classes whose labels differ.
   A class with one decision takes it. Under dependency the conflicts share a label; under discernibility each
   has its own, by `order`. #}
{% macro label(d, criterion, order) -%}
    CASE WHEN min({{ d }}) = max({{ d }}) THEN min({{ d }}) ELSE {{ "-1" if criterion == "dependency" else "-row_number() OVER (ORDER BY %s)" % order }} END
{%- endmacro %}
