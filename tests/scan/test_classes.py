import random

import pytest
from faker import Faker

from tests.scan.scanning import classes, scanned

ROWS = 60
rng = random.Random(1)
fake = Faker()
fake.seed_instance(1)


def many(make):
    return [make() for _ in range(ROWS)]


def among(*values):
    return [values[row % len(values)] for row in range(ROWS)]


PRICES = many(lambda: f"{rng.uniform(1, 300):.2f}")
STATUSES = among("open", "closed", "pending")


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "de_DE", "it_IT", "nl_NL", "pl_PL", "sv_SE", "ru_RU", "ja_JP"])
def test_values_alone_tell_people_of_any_country(tmp_path, locale):
    local = Faker(locale)
    local.seed_instance(7)
    makers = [local.name, local.first_name, local.street_address, local.city, local.postcode, local.phone_number]
    finding = scanned(tmp_path, {f"f{n}": many(make) for n, make in enumerate([*makers, local.email], 1)})
    assert [*classes(finding).values()] == ["name", "name", "address", "location", "postal_code", "phone", "email"]


SILENT = {
    "card": many(lambda: fake.credit_card_number("visa16")),
    "account": many(fake.iban),
    "national_id": many(fake.ssn),
    "ip": many(fake.ipv4),
    "url": many(fake.url),
    "id": many(fake.uuid4),
    "phone": many(lambda: f"{rng.choice([212, 415, 617, 303, 512])}{rng.randrange(2_000_000, 9_999_999)}"),
    "birth_date": many(lambda: fake.date_of_birth(minimum_age=18, maximum_age=90)),
    "date": many(fake.date_time_this_year),
    "quasi": among("F", "M"),
    "sensitive": among("Acute bronchitis", "Type 2 diabetes", "Hypertension"),
    "text": many(lambda: f"I was told that the {fake.word()} would come on time, but it is late."),
}


@pytest.mark.parametrize("class_", SILENT)
def test_values_alone_tell_their_class(tmp_path, class_):
    assert classes(scanned(tmp_path, {"f1": SILENT[class_], "f2": STATUSES}))["f1"] == class_


NAMED = [
    ("security_answer", among("Rex", "blue"), "secret"),
    ("UnitPrice", PRICES, "public"),
    ("order_state", STATUSES, "public"),
    ("phone_type", among("landline", "voip"), "public"),
    ("email_verified", among("true", "false"), "public"),
    ("login_count", among(0, 1, 2, 30), "public"),
    ("product_name", among("Garden hose", "Desk lamp", "Tea kettle"), "public"),
    ("CUSTOMERNO", range(ROWS), "id"),
    ("created_by", many(fake.name), "name"),
    ("Nachname", among("Xylander", "Quast"), "name"),
    ("Código Postal", many(lambda: rng.randrange(10000, 50000)), "postal_code"),
    ("BILLINGCITY", among("Nowhere", "Elsewhere"), "location"),
    ("place_of_birth", many(fake.city), "location"),
    ("ip_address", many(fake.ipv6), "ip"),
    ("password_hash", many(fake.sha256), "secret"),
    ("marital_status", among("S", "W"), "quasi"),
    ("age", many(lambda: rng.randrange(18, 90)), "age"),
    ("annual_salary", many(lambda: rng.randrange(30000, 90000)), "sensitive"),
    ("diagnosis_code", among("E11.9", "I10", "J45.909"), "sensitive"),
    ("is_pregnant", among("yes", "no"), "sensitive"),
    ("dob", [""] * ROWS, "birth_date"),
    ("immigration_status", among("settled", "pending"), "quasi"),
    ("asylum_status", among("granted", "pending"), None),
    ("seizure_count", among(0, 1, 2, 30), None),
    ("heart_rate", many(lambda: rng.randrange(50, 120)), "sensitive"),
    ("sort_code", many(lambda: fake.numerify("##-##-##")), "account"),
    ("driver", many(fake.name), "name"),
    ("zork", many(lambda: rng.randrange(30000, 90000)), None),
    ("max_temp", PRICES, None),
    ("response_time", many(lambda: rng.randrange(900)), None),
]


@pytest.mark.parametrize(("name", "values", "class_"), NAMED, ids=[case[0] for case in NAMED])
def test_a_name_is_read_by_its_words_and_checked_against_the_values(tmp_path, name, values, class_):
    assert classes(scanned(tmp_path, {name: values, "status": STATUSES}))[name] == class_


PERSONAL = {
    "emails": many(fake.email),
    "names": many(fake.name),
    "a few names": among("Maria Lopez", "John Carter", "Wei Zhang"),
    "first names": many(fake.first_name),
    "phones": SILENT["phone"],
    "a few phones": among("4155550123", "2125550188", "6175550144"),
    "cards": SILENT["card"],
    "bare SSNs": [ssn.replace("-", "") for ssn in SILENT["national_id"]],
    "addresses": many(fake.street_address),
    "towns": among("Boston", "Leipzig", "Osaka", "Lyon"),
    "births": SILENT["birth_date"],
    "genders": among("female", "male"),
    "one email among many": [*STATUSES[1:], "ask ada@example.com"],
    "one address among many": [*PRICES[1:], "12 Elm Street"],
    "one bare card among many": [*PRICES[1:], "4111111111111111"],
    "one name among many": [*STATUSES[1:], "Jennifer Alvarez"],
}


@pytest.mark.parametrize("kind", PERSONAL)
def test_a_harmless_name_never_makes_personal_values_public(tmp_path, kind):
    names = ["status", "type", "amount", "code", "product_name", "flag", "value", "product", "orders"]
    found = classes(scanned(tmp_path, dict.fromkeys(names, PERSONAL[kind]), "products.csv"))
    assert [name for name in names if found[name] == "public"] == []


FAITHS = ["Roman Catholic", "Baptist", "Lutheran", "Mormon", "Jehovah's Witness", "Greek Orthodox", "Quaker", "None"]
HOSPITALS = [f"{name} {kind}" for name in ("Henry Ford", "John Muir", "Jane Todd") for kind in ("Hospital", "Clinic")]


@pytest.mark.parametrize(
    ("name", "values", "class_"),
    [
        ("affiliation", FAITHS, "sensitive"),
        ("f1", ["Christian Meyer", "Christian Jones", "Omar Islam", "Priya Jain"], "name"),
        ("last_name", ["Jain", "Islam", "Christian"], "name"),
        ("f1", HOSPITALS, "location"),
        ("hospital_name", [*HOSPITALS, "Jennifer Alvarez"], "location"),
        ("provider_name", [*HOSPITALS, "Jennifer Alvarez"], "name"),
        ("name", [f"Jennifer Alvarez, {one}" for one in HOSPITALS], "name"),
    ],
)
def test_religions_and_hospitals_are_told_from_the_people_whose_names_they_share(tmp_path, name, values, class_):
    assert classes(scanned(tmp_path, {name: among(*values), "status": STATUSES}, "visits.csv"))[name] == class_


def test_values_alone_are_never_enough_for_public(tmp_path):
    finding = scanned(tmp_path, {"f1": PRICES, "f2": STATUSES, "zork": among("true", "false")})
    assert classes(finding) == {"f1": None, "f2": None, "zork": None}


def test_one_address_among_thousands_of_readings_is_found(tmp_path):
    values = [f"{number / 10}" for number in range(5000)]
    values[4321] = "784 Harbor Road Unit 46"
    [column, _] = scanned(tmp_path, {"value": values, "patient": range(5000)}, rows=5000).columns
    assert (column.class_, column.entities["ADDRESS"]) == ("text", 1)


def test_codes_in_a_table_about_health_are_sensitive(tmp_path):
    table = {"patient": many(fake.uuid4), "code": among(195662009, 10509002), "cost": PRICES}
    finding = scanned(tmp_path, table, "conditions.csv")
    assert classes(finding) == {"patient": "id", "code": "sensitive", "cost": "public"}
    assert finding.subject == "patient"


@pytest.mark.parametrize("name", ["checkins.csv", "napkins.csv"])
def test_a_table_is_not_one_of_people_for_ending_like_a_short_word(tmp_path, name):
    table = {"id": range(ROWS), "member_id": among(11, 12, 13, 14, 15, 16, 17), "cost": PRICES}
    assert scanned(tmp_path, table, name).subject == "member_id"


@pytest.mark.parametrize(
    ("name", "values", "data_type", "format_"),
    [
        ("quantity", ["1", "2"], "int", None),
        ("quantity", ["1", "3000000000"], "bigint", None),
        ("quantity", ["1", "NULL"], "int", None),
        ("item_id", ["1.0", "2.0"], "bigint", None),
        ("item_id", ["007", "8"], "string", None),
        ("item_id", ["1" * 30, "2"], "string", None),
        ("zip", ["90210", "10001"], "string", None),
        ("price", ["1.50", "2"], "decimal(18,2)", None),
        ("price", ["1.234,50", "2,00"], "decimal(18,2)", "#.##0,00"),
        ("ratio", ["0.12345", "1e-3"], "double", None),
        ("active", ["yes", "no"], "boolean", None),
        ("sex", ["F", "F"], "string", None),
        ("day", ["2024-01-02", "2024-02-03"], "date", None),
        ("day", ["2024-01-02", "2024-02-03 10:00:00"], "timestamp", None),
        ("day", ["01/02/2024", "25/02/2024"], "date", "dd/MM/yyyy"),
        ("day", ["01/02/2024", "02/25/2024"], "date", "MM/dd/yyyy"),
        ("order_date", ["20240102", "20240203"], "date", None),
        ("created_at", ["1700000000", "1700000500"], "timestamp", "epoch_seconds"),
    ],
)
def test_the_type_loses_nothing(tmp_path, name, values, data_type, format_):
    typed = scanned(tmp_path, {name: values, "status": ["a", "b"]}).columns[0].typed
    assert (typed.data_type, typed.format, typed.doubt) == (data_type, format_, None)


@pytest.mark.parametrize("values", [["01/02/2024", "03/04/2024"], ["1,234", "5,678"]])
def test_an_ambiguous_spelling_is_asked_about_and_not_guessed(tmp_path, values):
    typed = scanned(tmp_path, {"f1": values, "status": ["a", "b"]}).columns[0].typed
    assert typed.format is None
    assert "add `format:`" in typed.doubt
