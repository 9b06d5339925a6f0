"""A model's SQL in parts, to tell an edit that only adds columns from one that may take rows or values away."""

from collections.abc import Iterator
from functools import lru_cache

from sqlglot.tokenizer_core import TokenType

from deidsql.compiler.edits.written import digest, given_arguments
from deidsql.compiler.plan import Plan
from deidsql.compiler.render.jinja import Rendered, Renderer
from deidsql.compiler.render.parse import tokens

_OPENS = (TokenType.L_PAREN, TokenType.L_BRACKET)
_CLOSES = (TokenType.R_PAREN, TokenType.R_BRACKET)
_ENDS_LIST = (TokenType.FROM, TokenType.WHERE, TokenType.UNION, TokenType.EXCEPT, TokenType.INTERSECT)


@lru_cache(1)  # each table asks for it
def parts_of_models(plan: Plan) -> dict[str, frozenset[str]]:
    """By model, with those of the models that it reads: a short hash of each selected expression, and one of the rest.

    While all former parts are still there, columns were added at most.
    """
    project, parts = plan.project, dict[str, frozenset[str]]()
    renderer = Renderer(project, project.settings.vars, plan.column_names)
    for name, model in plan.models.items():
        rendered = renderer.model(model.model)
        code = [udf.code for udf in project.udfs.values() if udf.name.lower() in rendered.sql.lower()]
        own = {digest(part)[:8] for part in [*_parts(rendered), *code]}
        parts[name] = frozenset(own.union(*(parts[parent] for parent in model.refs)))
    return parts


def _parts(rendered: Rendered) -> Iterator[list[object]]:
    # A placeholder's number moves when a macro is put before it.
    meant: dict[str, object] = {name: given_arguments(call) for name, call in rendered.calls.items()}
    meant |= {name: named.name for name, named in rendered.inputs.items()}
    rest: list[object] = []
    expression: list[object] = []
    depth, selects, list_depth = 0, 0, None
    for token in tokens(rendered.sql, rendered.place):
        kind, word = token.token_type, meant.get(token.text, token.text.lower())
        depth -= kind in _CLOSES
        ends_list = list_depth is not None and (depth < list_depth or (depth == list_depth and kind in _ENDS_LIST))
        if ends_list or (depth == list_depth and kind is TokenType.COMMA):
            yield [selects, *expression]
            expression, list_depth = [], None if ends_list else list_depth
            rest += [word] * ends_list
        elif list_depth is None:
            rest.append(word)
            if kind is TokenType.SELECT:
                selects, list_depth = selects + 1, depth
        else:
            expression.append(word)
        depth += kind in _OPENS
    if expression:
        yield [selects, *expression]
    yield rest
