"""Random queries with few names, so that aliases, columns, tables and CTEs often hide one another."""

from typing import NamedTuple

_NAMES = ("id", "email", "city", "amt", "tok", "a", "b")
_TABLES = {
    "p": (("id", "int"), ("email", "raw"), ("city", "text")),
    "o": (("id", "int"), ("email", "raw"), ("amt", "int")),
    "safe": (("id", "int"), ("tok", "text")),
}
# I is a number, T a text and B a condition. Operators come without brackets, so precedence matters.
_FORMS = {
    "int": (
        "I + I; I - I; I * I; (I); - I; I % 3; I & 6 | I; length(T); instr(T, 'o'); if(B, I, I); coalesce(I, I); "
        "case when B then I else I end; case T when T then I else I end; size(split(T, 'o')); cast((B) as int); "
        "aggregate(array(I, I), 0, (s, x) -> s + x); named_struct('a', T, 'b', I).b; nullif(I, I)"
    ),
    "text": (
        "T || T; upper(T); reverse(T); trim(T); concat_ws('-', T, I); coalesce(T, T); if(B, T, T); nullif(T, T); "
        "substring(T from 1 for 9); greatest(T, T); array(T, T)[0]; element_at(array(T, T), 2); map('k', T)['k']; "
        "named_struct('a', T, 'b', T).a; named_struct('a', T, 'b', T).b; to_json(named_struct('k', T)); (T); "
        "transform(array(T), x -> x || T)[0]; transform(array(T), email -> email)[0]; "
        "get(filter(array(T, T), x -> B), 0); "
        "case when B then T else T end; nvl2(T, T, T); cast(I as string); array_max(array(T, T)); replace(T, 'o', T)"
    ),
    "bool": (
        "I = I; I < I; I <> I; T = T; T >= T; T <=> T; T is null; I is not null; not B; B and B; B or B; (B); "
        "I between I and I; I not in (I, I); T like '%o%'; T not like T; (B) is not true; I is distinct from I; "
        "I > I is null; exists(array(I), x -> x > I)"
    ),
}
_FORMS = {kind: forms.split("; ") for kind, forms in _FORMS.items()}
_KINDS = {"I": "int", "T": "text", "B": "bool"}
_CONSTANTS = {"int": ("1", "2", "10"), "text": ("'oslo'", "'it''s'", "'a'"), "bool": ("true", "false")}


class Column(NamedTuple):
    table: str | None
    name: str
    kind: str  # int, text, or raw for a text that may hold an email


def random_query(random):
    return _Writer(random).query(2, {})[0]


class _Writer:
    def __init__(self, random):
        self.random, self.pick, self.tables = random, random.choice, 0

    def chance(self, share):
        return self.random.random() < share

    def query(self, depth, ctes, kinds=None):
        """Its SQL, and the name and kind of each column."""
        if depth and self.chance(0.25):
            name, (inner, columns) = self.pick(("c", "d")), self.query(depth - 1, ctes)
            listed, columns = self.renamed(columns)
            sql, columns = self.select(depth - 1, {**ctes, name: columns}, kinds)
            return f"with {name}{listed} as ({inner}) {sql}", columns
        sql, columns = self.select(depth, ctes, kinds)
        if depth and self.chance(0.2):
            other, more = self.select(depth - 1, ctes, [kind for _, kind in columns])
            sql = f"{sql} {self.pick(('union all', 'union', 'except', 'intersect'))} {other}"
            columns = [(name, min(a, b)) for (name, a), (_, b) in zip(columns, more, strict=True)]
        return sql, columns

    def renamed(self, columns):
        if len(columns) > len(_NAMES) or self.chance(0.6):
            return "", columns
        names = self.random.sample(_NAMES, len(columns))
        return f"({', '.join(names)})", [(name, kind) for name, (_, kind) in zip(names, columns, strict=True)]

    def table(self, depth, ctes):
        if ctes and self.chance(0.6):
            sql, columns = self.pick(sorted(ctes.items()))
        elif depth and self.chance(0.5):
            inner, columns = self.query(depth - 1, ctes)
            sql = f"({inner})"
        else:
            name, columns = self.pick(sorted(_TABLES.items()))
            sql = f"@{name}"
        self.tables += 1
        alias, (listed, columns) = f"t{self.tables}", self.renamed(columns)
        return f"{sql} as {alias}{listed}", [Column(alias, *column) for column in columns]

    def from_(self, depth, ctes):
        sql, columns = self.table(depth, ctes)
        if self.chance(0.35):
            other, more = self.table(depth, ctes)
            join = self.pick(("join", "left join", "right join", "full join", "left semi join", "left anti join"))
            shared = [a.name for a in columns for b in more if a[1:] == b[1:]]
            if shared and self.chance(0.5):
                key = self.pick(shared)
                sql = f"{sql} {join} {other} using ({key})"
            else:
                sql = f"{sql} {join} {other} on {self.expression('bool', columns + more, 1)}"
            columns = columns if "semi" in join or "anti" in join else columns + more
        elif self.chance(0.15):
            name, items = self.pick(_NAMES), [self.expression("text", columns, 1) for _ in range(2)]
            sql += f" lateral view explode(array({', '.join(items)})) v as {name}"
            columns = [*columns, Column("v", name, "raw")]
        return sql, columns

    def select(self, depth, ctes, kinds):
        source, columns = self.from_(depth, ctes)
        where = f" where {self.condition(columns, ctes)}" * self.chance(0.3)
        if not kinds and len({column.table for column in columns}) == 1 and len(columns) > 1 and self.chance(0.2):
            left_out = self.pick([column for column in columns if column.kind == "raw"] or columns)
            kept = [column[1:] for column in columns if column != left_out]
            return f"select * except ({left_out.name}) from {source}{where}", kept
        kinds = kinds or [self.pick(("int", "text", "text")) for _ in range(self.random.randint(1, 3))]
        names, grouped = self.random.sample(_NAMES, len(kinds)), self.chance(0.2)
        visible, items, made = list(columns), [], []
        for name, kind in zip(names, kinds, strict=True):
            kind = "int" if kind == "int" else "text"
            item = self.item(kind, visible, columns, grouped, bool(items))
            raw = any(column.kind == "raw" and column.name in item for column in visible) and "<<" not in item
            items.append(f"{item} as {name}")
            made.append((name, "raw" if raw and kind == "text" else kind))
            if not grouped and " over " not in item and name not in [column.name for column in columns]:
                visible.append(Column(None, *made[-1]))
        group = f" group by {self.pick(('1', 'all'))}" * grouped
        if grouped and self.chance(0.4):
            group += f" having {self.expression('bool', [Column(None, *column) for column in made], 1)}"
        sql = f"select {'distinct ' * self.chance(0.1)}{', '.join(items)} from {source}{where}{group}"
        if self.chance(0.1):
            sql = f"({sql} order by {', '.join(name + self.pick(('', ' desc')) for name in names)} limit 2)"
        return sql, made

    def item(self, kind, visible, columns, grouped, aggregate):
        sql = self.expression(kind, visible, 2)
        if grouped and aggregate:
            return f"{self.pick(('min', 'max'))}({sql})"
        if kind == "text" and self.chance(0.25):
            macro = self.pick(("mask('{}', suffix=2)", "mask('{}')", "redact('{}')"))
            return f"<< {macro.format(self.column('text', columns) or 'upper(1)')} >>"
        if not grouped and self.chance(0.1):
            return f"max({self.expression(kind, columns, 0)}) over (partition by {self.expression('text', columns, 0)})"
        return sql

    def condition(self, columns, ctes):
        if self.chance(0.7):
            return self.expression("bool", columns, 2)
        source, inner = self.table(0, ctes)
        outer = [column._replace(name=f"{column.table}.{column.name}", table=None) for column in columns]
        a, b = self.expression("text", outer, 0), self.expression("text", inner, 0)
        return self.pick((f"{a} in (select {b} from {source})", f"not exists (select 1 from {source} where {a} = {b})"))

    def column(self, kind, columns):
        fitting = [column for column in columns if column.kind == kind or (kind, column.kind) == ("text", "raw")]
        if not fitting:
            return None
        table, name, _ = self.pick(fitting + [c for c in fitting if c.kind == "raw" or c.table is None])
        alone = [column.name for column in columns].count(name) == 1
        return name if table is None or (alone and self.chance(0.6)) else f"{table}.{name}"

    def expression(self, kind, columns, depth):
        if depth == 0 or (kind != "bool" and self.chance(0.4)):
            return (self.chance(0.85) and self.column(kind, columns)) or self.pick(_CONSTANTS[kind])
        form = self.pick(_FORMS[kind])
        return "".join(self.expression(_KINDS[c], columns, depth - 1) if c in _KINDS else c for c in form)
