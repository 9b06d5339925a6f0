"""Invented support tickets."""

from faker import Faker

_OPENINGS = (
    "Hi, this is {{name}}.",
    "Customer {{name}} called from {{city}}.",
    "Spoke with {{first_name}} on {{date}}.",
    "Order {{random_int}} has not arrived.",
    "{{name}} wrote in again about the {{color_name}} model.",
)
_TROUBLES = (
    "The card {{credit_card_number}} was charged twice.",
    "The app crashes after the update to 4.{{random_digit}}.",
    "My SSN is {{ssn}} and I cannot log in.",
    "The parcel went to {{street_address}} 3 days ago.",
    "The {{word}} that I bought from {{company}} stopped working.",
)
_CLOSINGS = (
    "Please call me back on {{phone_number}}.",
    "Reply to {{email}} as soon as you can.",
    "I would like a refund of {{pricetag}} by next week.",
    "Escalated to {{name}} in billing.",
)


def tickets(count: int) -> list[str]:
    """Distinct texts of 85 to 200 characters."""
    fake = Faker()
    fake.seed_instance(0)
    texts: dict[str, None] = {}
    while len(texts) < count:
        text = fake.parse(" ".join(map(fake.random_element, (_OPENINGS, _TROUBLES, _CLOSINGS))))
        if 85 <= len(text) <= 200:
            texts[text] = None
    return list(texts)
