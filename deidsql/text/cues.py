"""Words that say that a person's name stands beside them."""

import re
from enum import IntEnum

from deidsql.text.examples import GREETINGS, TITLES, word_set
from deidsql.text.lexicon import Kind
from deidsql.text.words import Word


class Cue(IntEnum):
    NONE = 0
    WEAK = 1  # a name may follow
    LIKELY = 2
    CERTAIN = 3


_KIN = word_set("""
    wife husband spouse mother mom mum dad son daughter brother cousin niece nephew grandson granddaughter grandmother
    grandfather girlfriend boyfriend fiance fiancee fiancé fiancée hubby stepson stepdaughter stepmother stepfather
""")
_ROLES = _KIN | word_set("""
    patient pt customer cust client caller guest member employee applicant candidate student tenant landlord borrower
    guarantor beneficiary insured claimant plaintiff defendant witness victim suspect physician provider attending
    surgeon resident agent rep representative manager supervisor technician tech driver courier owner holder cardholder
    policyholder buyer seller sender recipient contact author reporter assignee requester reviewer approver signature
    signatory attn cc bcc passenger user colleague coworker friend neighbor neighbour boss teacher lawyer counsel
    therapist pcp guardian kin partner child baby parent host speaker interviewer payee dtr rn carer caregiver nanny
    babysitter roommate flatmate housemate classmate teammate buddy pal bestie bro sis kid boy girl bf gf
""")
_HONORIFICS = word_set("mr mrs ms mx dr drs prof mme mlle herr frau messrs sgt")
_NAME_FIELDS = word_set("name names surname firstname lastname fullname forename fname lname nickname initials")
_NAME_PARTS = word_set("first last full given family middle maiden legal preferred my his her")
_NAMED_THINGS = word_set("""
    file product company business host domain server table column field brand drug medication item project app
    application bank plan device model service event job class function test database bucket org organization
    organisation store street city school hospital course policy package program team group queue metric study vendor
    procedure campaign report document task process feature
""")
_HEADERS = word_set("by from to signed")
_INTRODUCTIONS = word_set("""
    i_am i_m this_is call_me ask_for known_as spoke_to spoke_with speak_to speak_with speaking_to speaking_with talk_to
    talked_to talked_with met_with assigned_to signed_by seen_by reviewed_by approved_by written_by dictated_by
    submitted_by prepared_by referred_by represented_by behalf_of care_of c_o checked_by verified_by entered_by
    handled_by received_by completed_by transcribed_by witnessed_by goes_by go_by calls_me interview_with married_to
    chat_with chatted_with shoutout_to
""")
# Said to someone, whose name may follow.
_WISHES = word_set("""
    congrats congratulations tysm thanx thnx rip goodnight thank_you love_you love_u miss_you miss_u happy_birthday
    happy_bday good_morning good_night good_luck well_done
""")
# Their object is a person.
TELLING = word_set("ask asked tell told thank thanked ping pinged texted invite invited remind reminded dating married")
_ADDRESSING = TELLING | word_set("with to by from for call called email emailed meet met per its says said featuring")
_ACTIONS = word_set("""
    said says called calls asked asks told wants wanted reported wrote writes emailed phoned replied confirmed requested
    mentioned stated complained declined agreed denies denied thinks spoke signed approved explained lives lived died
    presented presents visited who whom herself himself speaking tweeted believes argued testified texted messaged
    apologised apologized alleged insisted refused promised laughed cried smiled
""")
_CREDENTIALS = word_set("md rn phd np dds esq jr sr lcsw")
_FIELD = re.compile(r"""[*"')]{0,3} {0,20}(?:[:=|>]|-(?= ))[\s*"']{0,20}""")


def cue_before(word: Word) -> Cue:
    last = word.previous
    if last.lower in TITLES and word.gap in (" ", ". ", "."):
        return _after_title(word)
    if word.gap != " " and _FIELD.fullmatch(word.gap):
        return _after_field(word)
    if last.lower in GREETINGS and not word.gap.strip(" ,!-\r\n"):
        return Cue.LIKELY if "\n" in word.gap or (word.gap == " " and last.lower != "best") else Cue.WEAK
    if last.lower == "yours" and "\n" in word.gap:
        return Cue.LIKELY
    if word.gap in (" ", ", ", " (", ' "'):
        return _in_sentence(word)
    return Cue.WEAK if word.gap.strip() in ("-", "--", "~") else Cue.NONE


def acts(word: Word) -> bool:
    """Whether what follows is done by, or said of, people alone."""
    is_speaker = word.opens and word.next.gap.startswith(": ") and _may_speak(word)
    has_kin = word.next.gap == "'" and word.next.beside in _KIN
    is_qualified = word.next.gap in (" ", ", ") and word.next.lower in _CREDENTIALS
    return is_speaker or has_kin or is_qualified or word.beside in _ACTIONS


def _may_speak(word: Word) -> bool:
    if not word.capital:  # a line of a chat, and not a setting and its value
        is_speech = word.next.gap == ": " and (word.next.kind == Kind.STOP or word.next.lower in GREETINGS)
        return is_speech and word.given and (word.sure or word.kind == Kind.NAME)
    return word.kind in (Kind.NAME, Kind.UNKNOWN) or (word.given and word.sure)


def _after_title(word: Word) -> Cue:
    title = word.previous
    if title.lower not in _HONORIFICS:
        return Cue.LIKELY if word.gap == " " or len(title.lower) < 5 else Cue.NONE
    # Milliseconds, multiple sclerosis and Microsoft.
    is_other = title.lower == "ms" and (title.gap.strip()[-1:].isdigit() or (title.text == "MS" and not word.caseless))
    return Cue.WEAK if is_other else Cue.CERTAIN


def _after_field(word: Word) -> Cue:
    field = word.previous
    if field.lower in _NAME_FIELDS:
        is_data = '"' in word.gap or "=" in word.gap  # where anything may have a name
        return _name_of(field.previous.lower if not field.opens else "", Cue.LIKELY if is_data else Cue.CERTAIN)
    if field.lower.endswith("name"):
        return _name_of(field.lower.removesuffix("name"), Cue.WEAK)
    return Cue.LIKELY if field.lower in _ROLES or field.lower in _HEADERS else Cue.NONE


def _name_of(owner: str, otherwise: Cue) -> Cue:
    if owner in _NAMED_THINGS:
        return Cue.NONE
    return Cue.CERTAIN if owner in _ROLES or owner in _NAME_PARTS else otherwise


def _in_sentence(word: Word) -> Cue:
    last, second = word.previous, word.previous.previous
    if last.lower in ("is", "was", "s", "are") and second.lower in _NAME_FIELDS:
        return _name_of(second.previous.lower, Cue.CERTAIN)
    if word.capital and word.leader in _NAME_FIELDS and second.lower in _NAME_PARTS:
        return Cue.CERTAIN
    is_role = last.lower in _ROLES or last.lower.removesuffix("s") in _ROLES
    if is_role or last.lower in _NAME_FIELDS or last.lower in ("named", "aka", "née", "im"):
        return Cue.LIKELY if word.gap == " " or word.next.gap.startswith(")") else Cue.WEAK
    phrase = f"{second.lower} {last.lower}"
    if phrase in _INTRODUCTIONS:
        return Cue.LIKELY
    if last.lower in _WISHES or phrase in _WISHES:
        return Cue.LIKELY if word.gap == " " else Cue.WEAK
    return Cue.WEAK if word.leader in _ADDRESSING else Cue.NONE
