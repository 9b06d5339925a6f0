"""All that tracing finds out about one model. The checks read this, and so does the stage that writes its SQL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from deidsql.compiler.plan import CompiledModel
from deidsql.compiler.release.exposure import Exposure, Statistic
from deidsql.compiler.render.jinja import Rendered
from deidsql.compiler.trace.columns import describe, waivers_of
from deidsql.compiler.trace.draft import Output, Relation, Traced
from deidsql.compiler.trace.exposure import exposure_of
from deidsql.compiler.trace.feeds import Inputs, find_feed
from deidsql.compiler.trace.queries.tables import flat_fields
from deidsql.compiler.trace.statistics.breakdowns import Breakdowns, beside_people, find_breakdowns, pooled
from deidsql.compiler.trace.statistics.suppression import suppress
from deidsql.compiler.trace.subjects import Counted, find_subjects
from deidsql.compiler.trace.tracer import Tracer
from deidsql.compiler.trace.trusted import trusted_in
from deidsql.errors import DeidsqlError
from deidsql.macros.values import chosen
from deidsql.project.records import Project


@dataclass(frozen=True)
class Facts:
    project: Project
    model: CompiledModel  # with no SQL yet
    forms: Sequence[Traced]  # the query of its first build, and that of its increments if it differs
    columns: Sequence[Output]  # with their origins in both of those queries
    earlier: Mapping[str, CompiledModel]  # the models that were compiled before it
    subjects: Sequence[Counted] = ()  # for each form
    inputs: Inputs = field(default_factory=dict)  # of an incremental or streaming model
    tally: str | None = None  # of an aggregate model: the query that counts what it suppresses
    breakdowns: Breakdowns | None = None  # of an aggregate model


def find_facts(tracer: Tracer, renders: Sequence[Rendered], earlier: Mapping[str, CompiledModel]) -> Facts:
    project, name = tracer.project, renders[0].name
    forms = [tracer.model(name), *map(tracer.trace, renders[1:])]
    relation = _of_both_forms(forms)
    model = outline(project, renders, relation)
    tally = breakdowns = None
    if model.config.aggregate:
        breakdowns = find_breakdowns(forms[0], model.config, earlier)
        tally = suppress(breakdowns, breakdowns.summaries, model.config, forms[0].draft)
    judged = pooled(relation, breakdowns) if breakdowns else beside_people(relation)
    if judged is not relation:
        relation, model = judged, outline(project, renders, judged)
    statistics = _statistics_shown(model, breakdowns, earlier)
    if not model.stored:
        model = replace(model, exposure=Exposure(statistics=statistics))
        return Facts(project, model, forms, relation.columns, earlier)
    if forms[1:] or model.config.aggregate:
        tracer.store(name, relation)
    drafts = [draft for form in forms for draft in form.draft.with_inlined()]
    model = replace(
        model,
        exposure=replace(exposure_of(model, relation.columns, project.sources, earlier), statistics=statistics),
        trusted=tuple(trusted_in(model, project.sources, earlier)),
        waivers=waivers_of(relation.columns),
        raw_uses=tuple({use: None for draft in drafts for use in draft.raw_uses}),
        filters_by_clock=any(draft.filters_by_clock for draft in drafts),
    )
    inputs: Inputs = {}
    if model.config.materialized != "table":
        for read in forms[0].relation.reads:
            inputs[read] = dict(pair for one in tracer.view(read).columns for pair in flat_fields(one.name, one.value))
        feed, config = find_feed(project, model.config, inputs)
        model = replace(model, feed=feed, config=config)
    subjects = [find_subjects(model, form.relation, project.sources) for form in forms]
    model = replace(model, subjects=subjects[-1].subjects)
    return Facts(project, model, forms, relation.columns, earlier, subjects, inputs, tally, breakdowns)


def outline(project: Project, renders: Sequence[Rendered], relation: Relation) -> CompiledModel:
    """The model's settings and columns. An ephemeral model needs no more, and a stored one is completed later."""
    name, config, settings = renders[0].name, renders[0].config, project.settings
    scope = settings.scope if config.scope is None else config.scope
    return CompiledModel(
        model=project.models[name],
        config=replace(config, k_anonymity=config.k_anonymity or settings.k_anonymity, scope=scope),
        refs=tuple(dict.fromkeys(ref for rendered in renders for ref in rendered.named("ref"))),
        direct_sources=tuple(dict.fromkeys(source for rendered in renders for source in rendered.named("source"))),
        columns=tuple(describe(name, column) for column in relation.columns),
        projects=relation.projects,
        row_by_row=list(relation.reads.values()) == [None],
    )


def _statistics_shown(
    model: CompiledModel, breakdowns: Breakdowns | None, earlier: Mapping[str, CompiledModel]
) -> tuple[Statistic, ...]:
    summaries = breakdowns.summaries if breakdowns else ()
    own = {Statistic(model.name, source) for one in summaries for source in one.sources}
    return tuple(sorted(own.union(*(earlier[name].exposure.statistics for name in model.refs if name in earlier))))


def _of_both_forms(forms: Sequence[Traced]) -> Relation:
    """The table holds rows of its first build and of its increments."""
    first, last = forms[0].relation, forms[-1].relation
    if first is last:
        return first
    if [column.name for column in first.columns] != [column.name for column in last.columns]:
        raise DeidsqlError("`is_incremental()` changes the model's columns", "let it change only the rows")
    pairs = zip(first.columns, last.columns, strict=True)
    columns = tuple(replace(a, value=chosen(a.value.sql, [a.value, b.value])) for a, b in pairs)
    return replace(first, columns=columns, projects=first.projects if first.projects == last.projects else None)
