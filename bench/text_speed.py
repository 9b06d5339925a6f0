"""Rows that `scrub` and stock Presidio get through in a second of one process's CPU time, on distinct tickets.

python bench/text_speed.py [ROWS]
"""

import sys
import time

from faker import Faker
from text_scrubbers import Scrubber, ours, stock_by_batch, stock_by_row
from threadpoolctl import threadpool_limits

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
_WARM_UP = 200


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


def rate(scrub: Scrubber, texts: list[str]) -> float:
    scrub(texts[:_WARM_UP])
    with threadpool_limits(1):  # idle threads spin, which would count against Presidio
        start = time.process_time()
        scrub(texts[_WARM_UP:])
        return (len(texts) - _WARM_UP) / (time.process_time() - start)


def main() -> None:
    texts = tickets(_WARM_UP + (int(sys.argv[1]) if sys.argv[1:] else 3000))
    own = rate(ours(), texts)
    print(f"| | Rows a second | deidsql is faster by |\n|---|---|---|\n| deidsql | {own:,.0f} | |")
    for name, scrub in (("Presidio row by row", stock_by_row()), ("Presidio's BatchAnalyzerEngine", stock_by_batch())):
        stock = rate(scrub, texts)
        print(f"| {name} | {stock:,.0f} | {own / stock:.1f}× |")


if __name__ == "__main__":
    main()
