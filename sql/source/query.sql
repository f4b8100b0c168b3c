{# A `query` that another template wrote. #}
{{ query }}
