"""Rows that refer to an erased person's, as the lines of their order do. They go too, or lose the reference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from deidsql.compiler.copies import Link
from deidsql.compiler.plan import HIDDEN
from deidsql.engine.columns import named, union_of
from deidsql.engine.nested import FOUND
from deidsql.project.records import SourceTable
from deidsql.sources.erasures import Erasures


def columns_to_blank(link: Link) -> list[str]:
    """Where it leads to an erased row. None if its row goes too; a row with a subject of its own is somebody else's."""
    table, reference = link.table, link.reference
    own = [name for name in reference.columns if table.subject and name.lower() != table.subject.lower()]
    # A key that is partly NULL refers to nothing, so a column such as `tenant_id` can stay for the other references.
    shared = {name.lower() for other in table.references if other != reference for name in other.columns}
    stored = dict(zip(reference.columns, link.columns, strict=True))
    return [stored[name] for name in [name for name in own if name.lower() not in shared] or own]


def marked_children(link: Link, rows: DataFrame, keys: DataFrame, blank: Sequence[str] = ()) -> DataFrame:
    """FOUND says whether a row refers to one of the `keys`. Such a row loses its values of `blank`."""
    theirs = [f"{HIDDEN}gone{place}" for place in range(len(link.columns))]
    pairs = zip(link.columns, theirs, strict=True)
    same = [named(own).cast("string") == F.col(other).cast("string") for own, other in pairs]
    rows = rows.join(keys.toDF(*theirs).distinct(), same, "left").withColumn(FOUND, F.col(theirs[0]).isNotNull())
    return rows.drop(*theirs).withColumns({name: F.when(~F.col(FOUND), named(name)) for name in blank})


@dataclass(frozen=True)
class Removal:
    """Follows the references to rows that go, between source tables or between their copies."""

    links: Sequence[Link]
    to_blank: Callable[[Link], list[str]]  # if it gives no column, the child's row goes too
    whole: Callable[[str], DataFrame]
    cached: Callable[[DataFrame], DataFrame]

    def gone(self, first: Mapping[str, DataFrame]) -> dict[str, DataFrame]:
        """By table, those rows and all that go with them. A cycle is followed until it gives no more."""
        links = [link for link in self.links if not self.to_blank(link)]
        gone, sizes, grown = dict[str, DataFrame](), dict[str, int](), list(first)
        while grown:
            name = grown.pop(0)
            parts = [first[name]] if name in first else []
            for link in (link for link in links if link.child == name and link.parent in gone):
                parts.append(marked_children(link, self.whole(name), _keys(link, gone)).where(FOUND).drop(FOUND))
            rows = self.cached(union_of(parts))
            if (size := rows.count()) > sizes.get(name, 0):
                gone[name], sizes[name] = rows, size
                grown += sorted({link.child for link in links if link.parent == name}.difference(grown))
        return gone

    def without(self, name: str, rows: DataFrame, gone: Mapping[str, DataFrame]) -> DataFrame:
        """Some rows of that table, in which none refers to a row that is gone."""
        # Rows go first: a blanked column may be part of the reference by which its row would.
        for link in sorted(self.links, key=self.to_blank):
            if link.child == name and link.parent in gone:
                rows = marked_children(link, rows, _keys(link, gone), blank := self.to_blank(link))
                rows = (rows if blank else rows.where(~F.col(FOUND))).drop(FOUND)
        return rows


def _keys(link: Link, gone: Mapping[str, DataFrame]) -> DataFrame:
    return gone[link.parent].select(*map(named, link.parent_columns))


@dataclass
class ErasedChildren:
    erasures: Erasures
    sources: Mapping[str, SourceTable]
    whole: Callable[[SourceTable], DataFrame]  # a table's rows, erased or not
    cached: Callable[[DataFrame], DataFrame]

    def without(self, table: SourceTable, rows: DataFrame) -> DataFrame:
        links = references_of(table)
        for link in links:  # the list grows, by those through which a parent's rows may go
            above = references_of(self.sources[link.parent])
            links += [one for one in above if one not in links and not columns_to_blank(one)]
        parents = [self.sources[name] for name in dict.fromkeys(link.parent for link in links)]
        theirs = {
            one.id: self.whole(one).where(self.erasures.is_about(one, self.whole(one)))
            for one in parents
            if self.erasures.columns(one)[0]
        }
        removal = Removal(links, columns_to_blank, lambda name: self.whole(self.sources[name]), self.cached)
        # The table itself is read whole only if it is its own ancestor: `rows` may be a stream's batch.
        upwards = replace(removal, links=[link for link in links if self.sources[link.child] in parents])
        return removal.without(table.id, rows, upwards.gone(theirs))


def references_of(table: SourceTable) -> list[Link]:
    return [
        Link(table.id, one.columns, f"{table.source}.{one.to}", one.to_columns, table, one) for one in table.references
    ]
