<# The project's one rule for dates. A macro protects as far as it calls built-in ones. #>
<% macro month_of(column) -%>
cast(<< generalize_date(column, 'month') >> as date)
<%- endmacro %>
