"""Rows for the sources of compiling.py. Every email, phone, name and note holds the word `canary`."""

ROWS = {
    "u": [
        "(1, 'canary1@x.org', 'oslo', ('canary', 'canary'), array('canary0001', 'canary0002'), map('a', 'canary'))",
        "(2, null, 'rome', null, array(), null)",
    ],
    "o": ["(1, 'canary1@x.org', 10)", "(1, 'canary1@x.org', 25)", "(3, 'canary3@y.org', 40)", "(5, null, null)"],
    "p": [
        "(1, 'canary1@x.org', 'oslo')",
        "(2, 'canary2@x.org', 'rome')",
        "(3, 'canary3@y.org', 'oslo')",
        "(4, null, null)",
    ],
    "safe": ["(1, 'a')", "(2, 'oslo')", "(7, null)"],
    "t": [
        "(1, 'canary a', '10001', '20002', '1980-03-17', '2020-01-17 10:30:00', '2020-02-19 09:10:00', 'canary note')",
        "(2, 'canary b', null, '94110', '2001-11-05', '2021-06-09 23:00:00', null, null)",
    ],
    "cal": ["('2020-01-31', '100', 'east')", "('1980-03-17', '941', 'west')", "('2021-06-09', null, null)"],
    "events": [
        "(1, ('canary1@x.org', 'free'), array(('canary0001', 'A'), ('canary0002', 'B')))",
        "(2, ('canary2@x.org', 'paid'), array())",
    ],
    "sales": [
        f"({n}, {n % 4 + 1}, {n % 3 + 1}, {n % 2 + 1}, {n % 5 or 'null'}, '{'web' if n % 7 < 3 else 'store'}', "
        f"{n % 6 + 1}, {n * 1.25}, {n % 9 - 2.5}, '{2020 + n % 2}-{n % 5 + 1:02}-{n:02} {n % 24:02}:15:00')"
        for n in range(1, 29)
    ],
    "returns": [
        f"({n}, {n % 3 + 1}, {n % 4 + 1}, {n % 5 or 'null'}, {n / 2}, '2021-06-{n:02} 08:00:00')"
        for n in (1, 2, 4, 7, 11)
    ],
    "items": ["(1, 'books', 'acme', 9.5)", "(2, 'books', 'bolt', 20)", "(3, 'music', 'acme', 12)"],
    "stores": ["(1, 'north', 'NY', '10001')", "(2, 'south', 'CA', '94110')"],
    "days": [
        "(1, '2020-01-05', 2020, 1, 1, 'Sunday')",
        "(2, '2020-08-03', 2020, 8, 2, 'Monday')",
        "(3, '2021-01-03', 2021, 1, 2, 'Sunday')",
        "(4, '2021-02-01', 2021, 2, 3, 'Monday')",
    ],
    "visits": [
        "(1, 1, '2020-01-05 09:00:00', '2020-01-05 10:00:00', 'canary note', 10)",
        "(2, 1, '2020-08-03 23:30:00', null, null, 20)",
        "(3, 2, '2020-08-03 08:00:00', '2020-08-04 08:00:00', 'canary again', null)",
    ],
    "customers": [
        f"({n}, 'canary{n}', 'canary{n % 2}', 'canary{n}@x.org', '19{n}5-0{n}-17', '{('10001', '94110')[n % 2]}', "
        f"'canary town', '{('NY', 'CA')[n % 2]}', '{'FM'[n // 3]}', {n * 1000}, {n // 2 or 'null'})"
        for n in range(1, 6)
    ],
}
