"""A column that a join or a filter sets equal to another takes that one's origins, also after two anti-joins."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from deidsql.compiler.trace.conditions import OPPOSITE, equalities_in
from deidsql.macros.values import Condition, Form, Gap, Mark, Role, Trace, Value, conditions_of, tells_raw


@dataclass
class Equalities:
    equal: dict[Hashable, frozenset[Trace]] = field(default_factory=dict)  # by cell
    bounds: dict[tuple[Hashable, str], frozenset[Trace]] = field(default_factory=dict)  # raw limits, by cell and side
    gaps: dict[Hashable, frozenset[Gap]] = field(default_factory=dict)  # by cell, and by table and source
    log: list[Condition] = field(default_factory=list)

    def copy(self) -> "Equalities":
        return Equalities(dict(self.equal), dict(self.bounds), dict(self.gaps), list(self.log))

    def hold(self, conditions: Iterable[Condition]) -> None:
        """Records the conditions of a filter or a join, which are true of every row after it."""
        for condition in conditions:
            self.log.append(condition._replace(either_way=False))
            if condition.relation == "=":
                self._equate(condition.left, condition.right)
                self._equate(condition.right, condition.left)
                self._equate_inputs(condition.left, condition.right)
                self._equate_inputs(condition.right, condition.left)
            elif condition.relation != "<>":
                self._bound(condition.left, condition.relation, condition.right)
                self._bound(condition.right, OPPOSITE[condition.relation], condition.left)
            if condition.relation == "<>" or condition.either_way:
                self._exclude(condition.left, condition.right, whole_rows=not condition.either_way)
                self._exclude(condition.right, condition.left, whole_rows=not condition.either_way)

    def keep_unmatched(self, first: int, cells: Collection[Hashable], whole_rows: bool = False) -> None:
        """An outer join, a subquery or FILTER keeps the rows of these cells where the conditions from `first` on fail.

        A later filter can keep only those rows, which makes it an anti-join.
        """
        for one in (self.completed(one, cells) for one in self.log[first:] if one.relation == "="):
            for targets, others in ((one.left, one.right), (one.right, one.left)):
                if _reads(targets, cells):
                    self._exclude(targets, others, whole_rows)

    def completed(self, condition: Condition, outside: Collection[Hashable]) -> Condition:
        """An equality between a subquery and the query around it, with all that is known of the subquery's side."""
        sides = condition.left, condition.right
        if condition.relation != "=" or sum(_reads(side, outside) for side in sides) != 1:
            return condition
        left, right = (side if _reads(side, outside) else self.apply(Value("", side)).traces for side in sides)
        return condition._replace(left=left, right=right)

    def _exclude(self, targets: Sequence[Trace], others: Sequence[Trace], whole_rows: bool) -> None:
        """Records an anti-join. With `whole_rows`, a second one may use another column of the table, such as a key."""
        cells = {target.cell for target in targets} - {None}
        others = [one for one in others if one.role is not Role.EQUAL or one.cell not in cells]
        for target in targets:
            plain = target._replace(steps=())
            if not target.cell or target.role is not Role.OWN or plain.leaks or _steps_at(target.cell):
                continue
            table = table_of(target.cell)
            self._equate([target], _in_gaps(others))
            for gap in (gap for one in others if one.label == target.label for gap in one.gaps):
                if gap.column and whole_rows:
                    sibling = Trace(*gap.column, "public")
                    self._equate([sibling._replace(cell=cell_of(table, sibling))], [gap.raw])
            gaps = _gaps_of(_before_codes(others) if target.steps else others)
            self._add_gaps(target.cell, gaps)
            if whole_rows:
                self._add_gaps((table, target.source), (Gap(gap.raw, (target.source, target.column)) for gap in gaps))

    def _add_gaps(self, key: Hashable, gaps: Iterable[Gap]) -> None:
        if found := self.gaps.get(key, frozenset()).union(gaps):
            self.gaps[key] = found

    def _with_gaps(self, trace: Trace) -> Trace:
        keys = (trace.cell, (table_of(trace.cell), trace.source)) if self.gaps else ()
        found = [self.gaps[key] for key in keys if key in self.gaps]
        return trace._replace(gaps=trace.gaps.union(*found)) if found else trace

    def hold_revealed(self, values: Iterable[Value]) -> bool:
        """`nullif(day, born)` shows which rows have equal values, so `day` counts as equal to `born`."""
        self.hold(shown := [condition for condition in conditions_of(values) if condition.either_way])
        return bool(shown)

    def _equate(self, targets: Sequence[Trace], others: Iterable[Trace]) -> None:
        for target in targets:
            if target.cell is not None and target.role is not Role.CONDITION:
                # `left(a, 3) = b` gives `a` only a part of `b`, so that origin counts as changed.
                exact = target.form is Form.WHOLE and target.steps == _steps_at(target.cell)
                found = {other._replace(form=other.form if exact else Form.CHANGED, row=None) for other in others}
                self.equal[target.cell] = self.equal.get(target.cell, frozenset()) | found
                if (day := _day_of(target)) and (dates := _as_days(found)):
                    self.equal[day] = self.equal.get(day, frozenset()) | dates

    def _equate_inputs(self, targets: Sequence[Trace], others: Sequence[Trace]) -> None:
        """Where the pseudonym of a public column equals that of an email, the column holds that email."""
        for target in (one for one in targets if len(one.steps) == 1 and one.steps[0].codes and one.cell):
            if not (plain := target._replace(steps=())).leaks:
                plain = plain._replace(cell=cell_of(table_of(target.cell), plain))
                self._equate([plain], [one for one in _before_codes(others) if one.leaks])

    def _bound(self, targets: Sequence[Trace], relation: str, others: Sequence[Trace]) -> None:
        """`day > born` does not give the birth date away. With `day < born + 2` as well, it does."""
        limits = [*(other for other in others if other.leaks), *_in_gaps(others)]
        raw = frozenset(limit._replace(form=Form.CHANGED).marked(Mark.BOUND) for limit in limits)
        for target in targets:
            if raw and not target.leaks:
                self.bounds[target.cell, relation] = self.bounds.get((target.cell, relation), frozenset()) | raw
                if opposite := self.bounds.get((target.cell, OPPOSITE[relation])):
                    self._equate([target], raw | opposite)
                    self._add_gaps(target.cell, _gaps_of(raw | opposite))  # NOT BETWEEN sets two bounds too

    def carry_bounds(self, cell: Hashable, new_cell: Hashable, inner: "Equalities") -> None:
        """A bound that a subquery or an ephemeral model set still holds in the query that reads it."""
        for relation in "<>" if inner.bounds else ():
            if raw := inner.bounds.get((cell, relation)):
                self.bounds[new_cell, relation] = self.bounds.get((new_cell, relation), frozenset()) | raw

    def at_bound(self, value: Value, relation: str) -> Value:
        """For `min` and `max`: `min(day) ... where day >= born` is the birth date, so it takes that origin."""
        tied = [t._replace(role=max(t.role, Role.EQUAL), row=None) for t in self._raw_limits(value, relation)]
        return value.map(lambda traces: [*traces, *_in_order(tied)]) if tied else value

    def sort_by(self, key: Value, descending: bool) -> None:
        """A window or a LIMIT can pick the first row of an order, which is as good as `min` or `max`."""
        if raw := self._raw_limits(key, "<" if descending else ">"):
            self._equate(key.traces, raw)
        self.hold(brought_together(key, gaps=False))

    def _raw_limits(self, value: Value, relation: str) -> list[Trace]:
        joined = {table_of(cell) for cell in self.equal} if self.bounds else set()
        free = [t for t in value.traces if t.role is Role.OWN and not t.has_subject and table_of(t.cell) not in joined]
        return [other for trace in free for other in self.bounds.get((trace.cell, relation), ())]

    def group_by(self, key: Value) -> None:
        """Rows that are sorted, grouped or counted by this key show where its columns are equal."""
        for condition in equalities_in(key):
            self._equate(condition.left, condition.right)
            self._equate(condition.right, condition.left)

    def apply(self, value: Value) -> Value:
        if not self.gaps and not any(self._set_equal_to(trace) for trace in value.traces):
            return value
        return value.map(lambda traces: [*map(self._with_gaps, traces), *self._equal_to(traces)])

    def _set_equal_to(self, trace: Trace) -> list[Trace]:
        own = self.equal.get(trace.cell, frozenset())
        return [*own, *self.equal.get(_day_of(trace), frozenset()) - _as_days(own)]

    def _equal_to(self, traces: Sequence[Trace]) -> list[Trace]:
        """The columns that these are equal to, directly or through other columns."""
        waiting = [trace for trace in traces if trace.role is not Role.CONDITION]
        seen: set[Hashable] = set()
        own = {(trace.label, trace.class_, trace.steps) for trace in waiting if trace.role is Role.OWN}
        cells, reached = {trace.cell for trace in waiting}, []
        while waiting:
            known = waiting.pop()
            for other in _in_order(self._set_equal_to(known)):
                other = other._replace(form=max(known.form, other.form), role=max(Role.EQUAL, other.role))
                other = self._with_gaps(other)
                origin = other.label, other.class_, other.steps
                if (key := (origin, other.cell, other.form, other.role, other.gaps)) not in seen:
                    seen.add(key)
                    waiting += [other] * (other.role is Role.EQUAL)
                    # Another table's copy of a public column is kept, as a later join may set that equal to a raw one.
                    is_copy = other.class_ == "public" and not other.steps and other.cell not in cells
                    reached += [other] * (origin not in own or is_copy or bool(other.gaps))
        return _in_order(reached)


def _day_of(trace: Trace) -> Hashable:
    """The cell that all those columns of a calendar's row share which spell its day."""
    return (table_of(trace.cell), trace.source, "", trace.steps) if trace.spells_day and trace.cell else None


def _as_days(traces: Iterable[Trace]) -> set[Trace]:
    """However one column of a calendar was matched with a date, the others give that day as it is."""
    dates = (one for one in traces if one.spells_day or one.class_ in ("date", "birth_date"))
    return {one._replace(form=Form.WHOLE, cell=None if one.leaks else one.cell) for one in dates}


def _reads(traces: Iterable[Trace], cells: Collection[Hashable]) -> bool:
    return any(trace.role is Role.OWN and trace.cell and trace.cell in cells for trace in traces)


def _before_codes(traces: Iterable[Trace]) -> list[Trace]:
    """The inputs of those that are pseudonyms or tokens."""
    return [one._replace(steps=()) for one in traces if len(one.steps) == 1 and one.steps[0].codes]


def excepted(kept: Value, dropped: Value) -> Value:
    """The result of EXCEPT or `array_except`."""
    gaps, raw = _gaps_of(dropped.traces), _in_gaps(dropped.traces if kept.traces else ())
    return kept.map(lambda traces: [*(t if t.leaks else t._replace(gaps=t.gaps | gaps) for t in traces), *raw])


def _gaps_of(traces: Iterable[Trace]) -> frozenset[Gap]:
    """What an anti-join with these takes out of a column."""
    raw = (trace for trace in traces if trace.leaks and trace.role is not Role.CONDITION)
    return frozenset(Gap(trace._replace(cell=None, row=None).marked(Mark.TWICE_EXCLUDED)) for trace in raw)


def _in_gaps(traces: Sequence[Trace]) -> list[Trace]:
    """The raw columns whose values are left after an anti-join with these."""
    # A raw column has no gap, whatever it was joined to.
    roles = [Role.OWN] if any(t.leaks and t.role is Role.OWN for t in traces) else [Role.OWN, Role.EQUAL]
    raw = (gap.raw for trace in traces if trace.role in roles for gap in trace.gaps if not gap.column)
    return _in_order(trace._replace(role=Role.EQUAL) for trace in raw)


def brought_together(key: Value, gaps: bool = True) -> list[Condition]:
    """Grouping by a UNION of `born` and `day` is a join of the two: it puts the rows where they are equal together."""
    raw = tuple(t for t in key.traces if t.role is not Role.CONDITION and (tells_raw(t) if gaps else t.leaks))
    sources = {trace.source for trace in raw}
    # In `coalesce(email, nickname)`, both are of one row.
    in_one_row = (t for t in key.traces if t.source in sources and t.row and t.row.input in sources)
    plain = {t for t in key.traces if Mark.STANDS_IN in t.marks and t.role is Role.OWN and not t.steps} - {*in_one_row}
    return [Condition("=", tuple(_in_order(plain)), raw, either_way=True)] if plain and raw else []


def _in_order(traces: Iterable[Trace]) -> list[Trace]:
    """The order of a set differs from run to run, and that of the manifest or of an error must not."""

    def key(t: Trace) -> tuple[object, ...]:
        return t.label, t.form, t.role, t.path, [step.macro for step in t.steps], sorted(t.marks), t.written

    return sorted(traces, key=key)


def cell_of(alias: object, trace: Trace) -> Hashable:
    """A cell is one source column as one table of FROM gives it, so `a.day` and `b.day` of a self-join are two."""
    return alias, trace.source, trace.column, trace.steps


def table_of(cell: Hashable) -> object:
    return cell[0] if isinstance(cell, tuple) else None


def _steps_at(cell: Hashable) -> object:
    return cell[-1] if isinstance(cell, tuple) else None
