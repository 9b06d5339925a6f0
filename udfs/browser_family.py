import pandas as pd

from deidsql import udf

# Edge says that it is Chrome too, and Chrome that it is Safari, so later entries win.
FAMILIES = {"Safari/": "Safari", "Chrome/": "Chrome", "Edg/": "Edge", "Firefox/": "Firefox"}


@udf(returns="string", protects=["id"], reason="gives one of five fixed words, never a part of its input")
def browser_family(user_agent: pd.Series) -> pd.Series:
    """A whole user agent can single out a device; its family cannot."""
    family = pd.Series("other", index=user_agent.index)
    for sign, name in FAMILIES.items():
        family[user_agent.str.contains(sign, regex=False, na=False)] = name
    return family.where(user_agent.notna())
