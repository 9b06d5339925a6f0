"""What OpenLineage calls a table, so that other tools' events meet ours. No name holds a password or any SQL."""

import re
from typing import NamedTuple

from deidsql.project.records import SourceTable
from deidsql.reading.connections import jdbc_options, kafka_options

CATALOG = "catalog"

_SCHEMES = {"s3a": "s3", "s3n": "s3", "postgresql": "postgres", "sqlserver": "mssql"}
_PORTS = {"postgres": 5432, "mysql": 3306, "mssql": 1433}
_USUAL_SCHEMAS = {"postgres": "public", "mssql": "dbo"}
_IN_CONTAINERS = ("abfs", "abfss", "wasb", "wasbs")  # container@account is no login
_JDBC = re.compile(r"(?:jdbc:)?(\w+)://(?:[^/;?@]*@)?([\w.-]+)(?::(\d+))?(?:/([\w-]+)|.*;database(?:Name)?=([\w-]+))?")


class Name(NamedTuple):
    namespace: str
    name: str


def name_of_place(place: str) -> Name:
    """Of an absolute path, a URI, or a table's name."""
    if not (uri := re.fullmatch(r"([a-zA-Z][\w+.-]*):(//)?(.*)", place)):
        return Name("file" if place.startswith("/") else CATALOG, place)
    scheme, rest = _SCHEMES.get(uri[1].lower(), uri[1].lower()), uri[3]
    if not uri[2] or rest.startswith("/"):
        return Name(scheme, rest)
    # A password may have slashes in it, and a signature comes after a `?`.
    rest = re.sub(r"\?[\w-]+=.*", "", re.sub(r"^[^/:@]*:(?!\d+/).*@", "", rest))
    host, _, path = rest.partition("/")
    host = host if scheme in _IN_CONTAINERS else host.rpartition("@")[2]
    return Name(f"{scheme}://{host}", path if scheme in ("s3", "gs") else f"/{path}")


def name_of_source(table: SourceTable, project: str) -> Name:
    if table.format == "jdbc":
        name = _in_database(jdbc_options(table))
    elif table.format == "kafka":
        name = _topic(kafka_options(table))
    else:
        name = Name(CATALOG, table.table) if table.table else name_of_place(str(table.path))
    return name or Name("deidsql", f"{project}.{table.id}")


def _in_database(options: dict[str, str]) -> Name | None:
    """None for a query, also one given as `dbtable`: it may hold values."""
    url, table = _JDBC.match(options["url"]), re.sub(r'["`\[\]]', "", options.get("dbtable", ""))
    if not url or not re.fullmatch(r"[\w.$]+", table):
        return None
    scheme = _SCHEMES.get(url[1], url[1])
    port, database = url[3] or _PORTS.get(scheme), url[4] or url[5]
    # A full name is database.schema.table, or database.table in MySQL. `dbtable` may leave out the first parts.
    above = [database, _USUAL_SCHEMAS[scheme]] if scheme in _USUAL_SCHEMAS else [database]
    name = ".".join(filter(None, [*above[: max(0, len(above) - table.count("."))], table]))
    return Name(f"{scheme}://{url[2]}{f':{port}' if port else ''}", name)


def _topic(options: dict[str, str]) -> Name | None:
    server = options["kafka.bootstrap.servers"].split(",")[0].strip().rpartition("://")[2]
    topic = options.get("subscribe", "")
    known = re.fullmatch(r"[\w.-]+:\d+", server) and re.fullmatch(r"[\w.-]+", topic)
    return Name(f"kafka://{server}", topic) if known else None
