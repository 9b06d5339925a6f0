"""The patterns of the `scrub_patterns` macro. They run in Spark's JVM, and are written as those of text/leaks.py."""

from deidsql.text.leaks import CARD, EMAIL, PHONE, SSN, alone

_OCTET = r"(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
_HEX = r"[0-9A-Fa-f]{1,4}"
_IPV4 = rf"(?<![0-9])(?<![0-9]\.){_OCTET}(?:\.{_OCTET}){{3}}(?![0-9]|\.[0-9])"
_IPV6 = (
    rf"(?<![0-9A-Za-z])(?:{_HEX}(?::{_HEX}){{7}}"
    rf"|(?=[A-Fa-f:]{{0,9}}[0-9]){_HEX}(?::{_HEX}){{0,6}}::(?:{_HEX}(?::{_HEX}){{0,6}})?)(?![0-9A-Za-z])"
)
_URL = r"""(?<![A-Za-z])(?i:(?:https?|s?ftp)://|www\.)[^\s<>"]*[^\s<>"'.,;:!?)\]}]"""


def _whole(number: str) -> str:
    return rf"(?<![0-9])(?:{number})(?![0-9])"


# Applied in this order. A miss is the greater harm here, so they take more than the leak test does.
SCRUB_PATTERNS = (
    ("URL", _URL),
    ("EMAIL_ADDRESS", EMAIL),
    ("IP_ADDRESS", f"{_IPV4}|{_IPV6}"),
    ("CREDIT_CARD", _whole(rf"{CARD}|(?<![.+])[2-6][0-9]{{13,18}}")),
    ("US_SSN", _whole(rf"{SSN}|(?<![0-9] )[0-9]{{3}} [0-9]{{2}} [0-9]{{4}}")),
    ("PHONE_NUMBER", _whole(rf"{PHONE}|[0-9]{{3}}[ .-][0-9]{{3}}[.-][0-9]{{4}}") + "|" + alone("[2-9][0-9]{9}")),
)
