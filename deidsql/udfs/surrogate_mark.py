"""How the leak tests know a surrogate of `scrub(replacement='fake')` from a real value."""

import re
import zlib

# A surrogate is made so that the CRC-32 of its mark divides by SURROGATE_CHECK. The mark is the whole of an email at
# example.org, or the last eight digits of a number.
SURROGATE_CHECK = 997
SURROGATE_DOMAIN = "@example.org"
SURROGATE_DIGITS = 8


def is_surrogate(match: str) -> bool:
    """Of what one of LEAK_PATTERNS matched. The `no_pii_patterns` test works out the same in Spark."""
    if "@" in match and not match.endswith(SURROGATE_DOMAIN):
        return False
    mark = match if "@" in match else re.sub("[^0-9]", "", match)[-SURROGATE_DIGITS:]
    return zlib.crc32(mark.encode()) % SURROGATE_CHECK == 0
