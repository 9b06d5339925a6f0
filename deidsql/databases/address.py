"""Where a database is, from a URL as users write it or a JDBC one, and a connection to it."""

import configparser
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from deidsql.databases.failures import explained
from deidsql.errors import StartError
from deidsql.project.records import MYSQL as MYSQL
from deidsql.project.records import POSTGRESQL as POSTGRESQL
from deidsql.project.sources.databases import DIALECTS

_PORTS = {POSTGRESQL: 5432, MYSQL: 3306}
_URL = re.compile(rf"(jdbc:)?({'|'.join(DIALECTS)})://", re.IGNORECASE)
_PASSWORD = re.compile(r"//[^/?@]*:.*@|(password|pwd)=", re.IGNORECASE | re.DOTALL)
_EXAMPLE = "write it as postgresql://user@host:5432/database, or mysql://user@host:3306/database"
_WHERE_PASSWORDS_GO = {
    POSTGRESQL: "put it in ~/.pgpass, or in the environment variable PGPASSWORD",
    MYSQL: "put it under [client] in ~/.my.cnf, or in the environment variable MYSQL_PWD",
}
# Settings for TLS go by libpq's names. These are the other drivers' words for the same.
_TLS_FILES = {POSTGRESQL: ("sslrootcert", "sslcert", "sslkey"), MYSQL: ("sslrootcert",)}
_OTHER_NAMES = {"ssl": "sslmode", "serversslcert": "sslrootcert", "sslca": "sslrootcert"}
_TLS_MODES = {mode: mode for mode in ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")} | {
    "disabled": "disable",
    "false": "disable",
    "preferred": "prefer",
    "required": "require",
    "trust": "require",
    "verify-identity": "verify-full",
    "true": "verify-full",
}
_CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Address:
    dialect: str  # POSTGRESQL or MYSQL, which stands for MariaDB too
    host: str
    port: int
    database: str
    user: str | None = None
    tls: tuple[tuple[str, str], ...] = ()  # sslmode, sslrootcert, sslcert and sslkey
    password: str | None = field(default=None, repr=False, compare=False)  # None leaves it to the client's own places

    def __str__(self) -> str:
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        return f"{self.dialect}://{user}{self._place}"

    @property
    def _place(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}/{quote(self.database, safe='')}"

    @property
    def jdbc_url(self) -> str:
        """Without the user. MariaDB's driver reads MySQL too."""
        settings = dict(self.tls)
        if self.dialect == MYSQL:
            mode = {"require": "trust", "prefer": "", "allow": ""}.get(given := settings.get("sslmode", ""), given)
            settings = {"sslMode": mode, "serverSslCert": settings.get("sslrootcert", "")}
        query = urlencode({name: value for name, value in settings.items() if value}, safe="/")
        return f"jdbc:{'mariadb' if self.dialect == MYSQL else POSTGRESQL}://{self._place}{query and '?'}{query}"

    def quote(self, *parts: str | None) -> str:
        """A name for SQL, such as "billing"."card". A part that is None or empty is left out."""
        mark = "`" if self.dialect == MYSQL else '"'
        return ".".join(mark + part.replace(mark, 2 * mark) + mark for part in parts if part)

    def literal(self, value: str | bytes, connection: Any) -> str:
        """A value for SQL. On MySQL the connection's mode says whether a backslash escapes."""
        if isinstance(value, bytes):
            return f"x'{value.hex()}'" if self.dialect == MYSQL else f"decode('{value.hex()}', 'hex')"
        if self.dialect == MYSQL:
            return str(connection.escape(value))
        return ("E'" if "\\" in value else "'") + value.replace("\\", "\\\\").replace("'", "''") + "'"


def is_database_url(text: str) -> bool:
    return bool(_URL.match(text))


def parse(url: str, user: str | None = None, password: str | None = None) -> Address:
    """`user` and `password` are those of a `jdbc:` block. No error shows the URL, which may hold a password."""
    if not (start := _URL.match(url)):
        raise StartError("that is not the URL of a PostgreSQL, MariaDB or MySQL database", _EXAMPLE)
    dialect = DIALECTS[start[2].lower()]
    if _PASSWORD.search(re.sub(r"(?i)([?&]user=)[^&]*", r"\1", url)):
        raise StartError("the URL holds a password, which others on this machine can see", _WHERE_PASSWORDS_GO[dialect])
    try:
        parts = urlsplit(url[len(start[1] or "") :])
        host, port = parts.hostname, parts.port or _PORTS[dialect]
    except ValueError:
        raise StartError("the URL's host or port cannot be read", _EXAMPLE) from None
    database = unquote(parts.path.strip("/"))
    if not host or not database:
        raise StartError(f"the URL names no {'database' if host else 'host'}", _EXAMPLE)
    settings = {re.sub("[-_]", "", name.lower()): value for name, value in parse_qsl(parts.query)}
    in_url = settings.pop("user", unquote(parts.username or ""))
    tls = _tls(dialect, settings, ignore_others=bool(start[1]))
    return Address(dialect, host, port, database, user or in_url or None, tls, password)


def _tls(dialect: str, settings: dict[str, str], ignore_others: bool) -> tuple[tuple[str, str], ...]:
    """A JDBC URL may hold settings that only its driver knows."""
    known, found = ("sslmode", *_TLS_FILES[dialect]), {}
    for given, value in sorted(settings.items()):  # `sslmode` comes after `ssl`, and wins
        if (name := _OTHER_NAMES.get(given, given)) in known:
            found[name] = value
        elif not ignore_others:
            raise StartError("the URL has a setting that deidsql does not know", f"it takes {', '.join(known)}")
    if "sslmode" in found:
        if not (mode := _TLS_MODES.get(found["sslmode"].lower().replace("_", "-"))):
            raise StartError("the URL's sslmode is unknown", "choose from: disable, require, verify-ca, verify-full")
        found["sslmode"] = mode
    return tuple(found.items())


@contextmanager
def connect(address: Address, **settings: Any) -> Iterator[Any]:
    """A psycopg or PyMySQL connection. What is not committed in the block is rolled back.

    The driver's errors leave the block as ours. `settings` go to the driver, such as `autocommit=True`.
    """
    with explained(f"cannot connect to {address}", StartError, f"password: {_WHERE_PASSWORDS_GO[address.dialect]}"):
        connection = (_postgresql if address.dialect == POSTGRESQL else _mysql)(address, settings)
    with closing(connection), explained(str(address)):
        yield connection


def logged_in(address: Address) -> Address:
    """With the user and the password that the server took, for a JDBC driver or a program. It connects to find out."""
    with connect(address) as connection:
        if address.dialect == POSTGRESQL:
            return replace(address, user=connection.info.user, password=connection.info.password)
        return replace(address, user=connection.user.decode(), password=connection.password.decode())


def _postgresql(address: Address, settings: dict[str, Any]) -> Any:
    import psycopg

    # libpq reads PGPASSWORD and ~/.pgpass itself.
    login = {"user": address.user, "password": address.password, "connect_timeout": _CONNECT_SECONDS}
    fixed = {"application_name": "deidsql", "client_encoding": "UTF8"}
    settings = {**login, **fixed, **dict(address.tls), **settings}
    return psycopg.connect(host=address.host, port=address.port, dbname=address.database, **settings)


def _mysql(address: Address, settings: dict[str, Any]) -> Any:
    import pymysql

    own, tls = _my_cnf(), dict(address.tls)
    password = os.environ.get("MYSQL_PWD", own.get("password", "")) if address.password is None else address.password
    if (mode := tls.get("sslmode", "verify-ca" if tls else "prefer")) == "disable":
        settings = {"ssl_disabled": True, **settings}
    elif mode not in ("allow", "prefer"):
        checks = {"verify_mode": mode != "require", "check_hostname": mode == "verify-full"}
        if mode == "require" or "sslrootcert" in tls:
            settings = {"ssl": {"ca": tls.get("sslrootcert"), **checks}, **settings}
        else:  # PyMySQL checks no host's name against the system's authorities, unless it is handed them
            import ssl

            context = ssl.create_default_context()
            context.check_hostname = checks["check_hostname"]
            settings = {"ssl": context, **settings}
    login = {"user": address.user or own.get("user"), "password": password.encode()}
    settings = {**login, "database": address.database, "connect_timeout": _CONNECT_SECONDS, **settings}
    return pymysql.connect(host=address.host, port=address.port, charset="utf8mb4", **settings)


def _my_cnf() -> dict[str, str]:
    """Only the login. PyMySQL would take the file's `socket` too, and reach another server than the URL's."""
    from pymysql.optionfile import Parser

    parser, path = Parser(strict=False, inline_comment_prefixes=("#",)), Path.home() / ".my.cnf"
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path.is_file() else []
        parser.read_file(line.strip() for line in lines if not line.startswith("!"))
    except (configparser.Error, OSError, UnicodeError):
        raise StartError(f"{path} cannot be read", "it needs a line [client], and then password=...") from None
    given = [(group, name) for group in ("client", "client-mariadb") for name in ("user", "password")]
    return {one[1]: parser.get(*one) for one in given if parser.has_option(*one) and dict(parser.items(one[0]))[one[1]]}
