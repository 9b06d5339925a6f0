"""Words that say whether a name beside them is a person's."""

import re

from deidsql.text.examples import word_set
from deidsql.text.words import TITLES, Word

# How much a cue says: that a name may follow, that one is likely, and that one must.
WEAK, LIKELY, CERTAIN = 1, 2, 3

_ROLES = word_set("""
    patient pt customer client caller guest member employee applicant candidate student tenant landlord borrower guarantor
    beneficiary insured claimant plaintiff defendant witness victim suspect physician provider attending surgeon resident
    agent rep representative manager supervisor technician tech driver courier owner holder cardholder policyholder buyer
    seller sender recipient contact author reporter assignee requester reviewer approver signature signatory attn cc bcc
    passenger user colleague coworker friend neighbor neighbour boss teacher lawyer counsel therapist pcp guardian kin
    wife husband spouse partner mother mom mum dad son daughter brother child baby cousin niece nephew grandson
    granddaughter grandmother grandfather girlfriend boyfriend fiance parent host speaker interviewer payee
""")
_GREETINGS = word_set("dear hi hello hey thanks thx regards sincerely cheers best faithfully truly morning welcome bye")
_ADDRESSING = word_set(
    "with to by from for ask asked tell told call called email emailed meet met thank contact ping per and"
)
_NAME_FIELDS = word_set("name names surname firstname lastname fullname forename fname lname nickname")
_NAMED_THINGS = word_set("""
    file product company business host domain server table column field brand drug medication item project app application
    bank plan device model service event job class function test database bucket org organization organisation store
    street city school hospital course policy package program team group queue metric display program study vendor
""")
_HONORIFICS = word_set("mr mrs ms mx dr drs prof mme mlle herr frau messrs sgt")
_FIELD = re.compile(r"""[*"')]{0,3} ?(?:[:=|>]|-(?= ))[\s*"'\[]{0,6}""")
# What follows the name of a person who lent it to an illness, a test or a tool.
EPONYMS = word_set("""
    disease diseases syndrome disorder palsy sign signs reflex test score scores scale criteria classification index stage
    lymphoma sarcoma tumor tumour ulcer fracture cyst esophagus oesophagus thyroiditis encephalopathy chorea dementia
    anemia ataxia aphasia dystrophy phenomenon triad maneuver manoeuvre procedure operation repair catheter cath tube drain
    monitor stain smear virus fever node nodes cell cells body bodies murmur contracture neuroma angina diverticulum coma
    position incision shunt fundoplication lactate solution formula equation theorem law principle effect method algorithm
    distribution transform coefficient diet risk questionnaire inventory assessment protocol guidelines trial study act
    prize award serology titer vaccine type grade
""")
ACTIONS = word_set("""
    said says called calls asked asks told wants wanted reported reports wrote writes emailed phoned replied confirmed
    requested mentioned states stated complained declined agreed denies denied thinks spoke signed approved explained
    noted lives lived died presented presents visited needs who whom herself himself here speaking
""")
DETERMINERS = word_set("the a an my our your his her their this these those new some any each")


def cue_before(words: list[Word], index: int) -> int:
    if index == 0:
        return 0
    word, last = words[index], words[index - 1]
    lead = [earlier.lower for earlier in words[max(index - 3, 0) : index]]
    if last.lower in TITLES and word.gap in (" ", ". ", "."):
        if (
            last.lower in _HONORIFICS
            and not (last.text == "MS" and not word.text.isupper())
            and not last.gap.strip()[-1:].isdigit()
        ):
            return CERTAIN if last.capital or word.gap == " " or last.lower != "ms" else WEAK
        return LIKELY if word.gap == " " or len(last.lower) < 5 else 0
    if _FIELD.fullmatch(word.gap):
        if last.lower in _NAME_FIELDS or (
            last.lower.endswith("name") and last.lower[:-4] in _ROLES | {"given", "family", "middle"}
        ):
            return _name_field(lead[:-1], bare=LIKELY if '"' in word.gap or "=" in word.gap else CERTAIN)
        return LIKELY if last.lower in _ROLES or last.lower in ("by", "from", "to", "signed") else 0
    if last.lower in _GREETINGS and not word.gap.strip(" ,!-\r\n"):
        return LIKELY if "\n" in word.gap or last.lower == "dear" or not word.gap.strip() else WEAK
    if word.gap not in (" ", ", ", " (", ' "', ": "):
        return WEAK if word.gap.strip() in ("-", "--", "~") else 0
    if len(lead) > 1 and last.lower in ("is", "was", "s", "are") and lead[-2] in _NAME_FIELDS:
        return _name_field(lead[:-2], bare=CERTAIN)
    if last.lower in _ROLES or last.lower in _NAME_FIELDS or last.lower in ("named", "aka", "née", "nee"):
        return LIKELY if word.gap == " " else WEAK
    if (
        lead[-2:] in (["i", "am"], ["i", "m"], ["this", "is"], ["call", "me"], ["ask", "for"], ["known", "as"])
        or last.lower == "im"
    ):
        return LIKELY
    if len(lead) > 1 and lead[-2] in ("spoke", "speak", "speaking", "talked", "talk", "signed", "assigned", "chatting"):
        return LIKELY if last.lower in ("to", "with", "by") else 0
    return WEAK if last.lower in _ADDRESSING and word.gap == " " else 0


def _name_field(lead: list[str], bare: int) -> int:
    owner = lead[-1] if lead else ""
    if owner in _NAMED_THINGS:
        return 0
    return CERTAIN if owner in _ROLES or owner in ("first", "last", "full", "given", "family", "middle", "my") else bare
