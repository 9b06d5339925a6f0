"""What the words around a number say that it is."""

import re
from itertools import pairwise
from typing import NamedTuple

from deidsql.text.entities import Find
from deidsql.text.examples import word_set
from deidsql.text.spans import before

HARMLESS = "HARMLESS"
_LABELS = {
    "US_SSN": "ssn ss social social_security",
    "US_ITIN": "itin",
    "UK_NHS": "nhs",
    "US_PASSPORT": "passport passports",
    "US_DRIVER_LICENSE": "license licence dl dln lic driver drivers",
    "NATIONAL_ID": """nino ni national_insurance national national_id tax tax_id taxpayer tin ein sin tfn utr vat
        aadhaar aadhar pan cpf cnpj dni nie nif curp pesel bsn nric fiscal personnummer identity id_card identity_card
        voter alien permit citizen idcard green_card hkid""",
    "CREDIT_CARD": "card cards cc ccn visa mastercard amex debit maestro credit_card last_four first_six",
    "US_BANK_NUMBER": """bank bank_account routing aba rtn checking savings sort_code bsb iban bban swift bic ifsc clabe
        transit""",
    "ACCOUNT_NUMBER": """account accounts acct acc a_c policy member membership subscriber customer cust client loyalty
        insurance insurer ins plan group loan mortgage meter flyer beneficiary wallet loyalty_card""",
    "MEDICAL_ID": """mrn medical medical_record med_rec patient pt chart hospital encounter accession specimen npi dea
        medicare medicaid mbi hicn rx prescription health health_plan health_card emr ehr csn""",
    "VEHICLE_ID": """vin plate plates license_plate licence_plate number_plate vehicle reg rego registration
        chassis""",
    "DEVICE_ID": "serial sn s_n imei imsi iccid meid udi udid device sim asset mac service_tag",
    "PHONE_NUMBER": """phone phones telephone tel ph mobile mob cell cellphone fax call called calling callback ring
        dial text sms whatsapp pager landline contact reach reached hotline ext extension msisdn""",
    "POSTAL_CODE": "zip zipcode zip_code postcode post_code postal postal_code pincode pin_code plz cep eircode",
    "ADDRESS": "house_number building_number street_number",
    "DATE_TIME": "dob birth birthdate birthday born",
    "SECRET": """pin cvv cvc cvn otp passcode security_code verification_code access_code auth_code door_code gate_code
        reset_code login_code time_code recovery_code backup_code fa_code alarm_code your_code""",
    "ID": """id ids identifier identification uid uuid guid userid user employee emp staff badge student case docket
        claim file record application applications reference ref booking reservation confirmation tracking certificate
        cert session biometric inmate locker participant subject contract agreement applicant""",
    HARMLESS: """error errors err errno exception fault status exit version ver v build release firmware patch revision
        rev commit sha checksum sku model part item product catalog isbn upc ean asin lot batch order orders invoice
        ticket po rma issue bug pr flight train route port pid line row rows page total amount price cost balance sum
        qty quantity count size length duration elapsed latency offset score population revenue salary icd cpt ndc
        loinc snomed pmid article articles section rule law act decree directive regulation protocol chapter promo
        coupon discount""",
}
ENTITY_OF = {label: entity for entity, labels in _LABELS.items() for label in word_set(labels)}
# These say that what follows is a name for something, rather than an amount.
MARKERS = word_set("number numbers no nos num nr nbr # id ids identifier ending ends digits code")
_FILLERS = MARKERS | word_set("is was are s my the of in with last four as at on me us to it reads being new old")
# Short values count after these even without a marker.
_SPECIFIC = word_set("""
    ssn mrn pin cvv cvc cvn otp passcode zip zipcode postcode pincode ext extension pager badge plate plates acct npi
    license_plate licence_plate number_plate
""")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|#|\d+|\0+")
_GLUED = re.compile(r"(.{3,})(no|nr|num|number|id)")
_SENTENCE_END = re.compile(r"[a-z]{5}[.!]\s|\n[^\S\n]*+\n(?=\W*+\w)|[\d\0][.;]\s")
# Whatever is numbered in these words is one of a kind: a plot, a permit, a decision.
_NUMBERED = re.compile(r"\b(?:nos?\.|nrs?\.?|numbers?:?) ?$", re.I)
_CURRENCY = r"[$€£¥₹]|\b(?:USD|EUR|GBP|CAD|AUD|INR|JPY|CHF|CNY|SEK|NOK|DKK|PLN|TRY|Rs\.?)"
_PRICED = re.compile(rf"(?:{_CURRENCY}) ?$")
UNITS = (
    r"(?:(?:milli|micro|nano|kilo|mega|giga|centi)?(?:second|gram|meter|metre|liter|litre|byte|bit|watt)|sec|min|minute"
    r"|hour|hr|day|week|wk|month|year|yr|time|unit|item|piece|row|record|user|customer|patient|view|point|step|mile|lb"
    r"|pound|dollar|euro|cent|tablet|tab|dose|request|word|character|share|follower|pixel|ton|calorie|degree|star)s?"
    r"|people|cells|files|copies|feet|ft|inch|inches|percent|million|billion|[mμnkc]?g|mcg|[md]l|[kcm]m|[mμn]s|[kmgt]i?b"
    r"|[kmg]?hz|mah|kwh?|iu|mmhg|mmol|meq|bpm|rpm|mph|psi|oz|px|pcs|kcal|[kmg]bps|usd|eur|gbp|inr|yen"
)
# A unit's word may also start the next label.
_MEASURED = re.compile(
    rf" ?[%°€£]|[ -]?(?:{UNITS})\b(?!'s|[ _]?[:=#]| (?:id|no|number|name|is|was|has|called|said|states)\b)", re.I
)


class Label(NamedTuple):
    entity: str
    direct: bool  # nothing of weight stands between it and the value
    marked: bool  # it announces an identifier in so many words


def is_quantity(text: str, find: Find) -> bool:
    """Whether a unit follows or a currency leads. "Patient" with a capital starts a sentence."""
    measure = _MEASURED.match(text, find.end)
    is_word = measure and len(measure.group()) > 4 and measure.group().istitle()
    return bool((measure and not is_word) or _PRICED.search(before(text, find.start, 5)))


def label_words(text: str) -> list[str]:
    """In lower case, with `accountNo` and `ACCOUNTNO` each as two."""
    words: list[str] = []
    for word in map(str.lower, _WORD.findall(text)):
        glued = _GLUED.fullmatch(word) if word not in ENTITY_OF else None
        words += glued.groups() if glued and glued[1] in ENTITY_OF else (word,)
    return words


def label_of(text: str, position: int) -> Label | None:
    """The nearest label in the sentence that leads up to a value."""
    lead = _SENTENCE_END.split(before(text, position, 70))[-1]
    words = label_words(lead)[-9:]
    is_numbered = not MARKERS.isdisjoint(words[-1:]) and bool(_NUMBERED.search(lead[-10:]))
    direct, marked = True, False
    for previous, word in reversed(list(pairwise(["", *words]))):
        marked |= direct and word in MARKERS
        label = f"{previous} {word}" if f"{previous} {word}" in ENTITY_OF else word
        # In "device id", the first word says more.
        if label in ENTITY_OF and not (label in MARKERS and previous in ENTITY_OF):
            if ENTITY_OF[label] == HARMLESS and not direct:
                break
            is_marked = is_numbered or (direct and (marked or label in _SPECIFIC))
            return Label(ENTITY_OF[label], direct or is_numbered, is_marked)
        direct &= word in _FILLERS
    if is_numbered:
        return Label("ID", direct=True, marked=True)
    return Label(HARMLESS if "code" in words[-2:] else "ID", direct=False, marked=False) if marked else None
