"""HL7 v2 messages and FHIR resources, whose standards say what each field holds."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from deidsql.text.unwrap.rewrite import BREAK, LabelledSpan, Rewrite

_TABLES = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text(encoding="utf-8"))
_HL7 = {
    (segment, field, component): entity
    for segment, types in _TABLES["segments"].items()
    for type_, fields in types.items()
    for field in fields
    for component, entity in _TABLES["types"][type_].items()
}
_FHIR: dict[str, str] = {path: entity for entity, paths in _TABLES["fhir"].items() for path in paths.split()}

_KNOWN = "|".join(_TABLES["segments"])
# A segment ends with its line, or where the next begins: copying a message often loses or escapes its line breaks.
_SEGMENT = re.compile(
    rf"(?:(?<![\w|])|(?<=\\[rn]))({_KNOWN}|Z[A-Z\d]{{2}})(?=\|(?:\^~|\d{{0,4}}\||[^|\s]*+\|\|)|(?<![P]ID)\|\S)"
    rf"((?:(?!(?: |\\[rn])(?:{_KNOWN})\|)[^\r\n{BREAK}])*+)"
)
_COMPONENT = re.compile(r"([|^~&])([^|^~&]*)")
_HL7_ESCAPE = re.compile(r"\\(?:[FSTREHN]|\.br|X0[AD])\\")
_ESCAPED = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\", "H": "", "N": ""}
_TIMESTAMP = re.compile(r"(?:1[89]|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:\d\d){0,3}(?:\.\d{1,4})?(?:[+-]\d{4})?")
_CODED = re.compile(
    r"\d{4,5}-\d(?![^|^\s])|"
    r"[\w.-]{1,18}\^[^|^~]*\^(?:LN|SCT|SNM\w*|I(?:CD)?-?(?:9|10)\w*|CPT\w*|C4|RX\w+|NDC|CVX|HL7\d+)\b"
)
_STANDARD = re.compile(
    r"https?://(?:[\w.]+\.)?(?:hl7\.org|loinc\.org|snomed\.info|unitsofmeasure\.org|w3\.org)[\w/.-]*"
)
_KIND = re.compile("[A-Z]{1,4}")  # of a name, address or number: a degree, a state, MR
_CODE = re.compile(r"\d{1,6}-\d|[A-Z]?\d[\d.]{1,8}")


def read_hl7(new: Rewrite) -> None:
    for segment in _SEGMENT.finditer(new.source):
        name = segment[1]
        field, component = int(name == "MSH"), 1  # MSH counts its first bar as a field
        new.drop(*segment.span(1))
        for part in _COMPONENT.finditer(new.source, *segment.span(2)):
            mark, (start, end) = part[1], part.span(2)
            field += mark == "|"
            component = 1 if mark in "|~" else component + (mark == "^")
            is_typed = (name, field, 1) in _HL7
            is_first = mark in "|~" or is_typed or new.written_before(part.start()) == BREAK
            entity = _HL7.get((name, field, component))
            is_code = _KIND.fullmatch(part[2]) if is_typed else _CODED.match(new.source, start)
            is_hidden = not entity and (is_code or (name == "MSH" and field in (2, 9, 12)))
            new.drop(part.start(), end if is_hidden else start, BREAK if is_first else ", " * bool(part[2]))
            new.decode(_HL7_ESCAPE, lambda escape: _ESCAPED.get(escape[1], "\n"), start, end)
            entity = entity or ("DATE_TIME" if _TIMESTAMP.fullmatch(part[2]) else None)
            if entity and part[2].strip('" '):
                new.fields.append(LabelledSpan(start, end, f"{name}-{field}", entity))
        new.drop(segment.end(), segment.end(), BREAK)


def meaning_of(path: Sequence[str], value: str) -> tuple[str, str | None]:
    """The label of a value in JSON or XML, and its type if FHIR fixes one."""
    label = ".".join(key[-200:] for key in path[-2:])  # a long key may stand over many values
    if path[-1] == "reference" and re.fullmatch(r"(?:Patient|Practitioner|RelatedPerson|Person|Encounter)/\S+", value):
        return label, "MEDICAL_ID"
    is_a_verb = path[-1] == "given" and "name" not in path  # as in {"dose": {"given": "yes"}}
    return label, None if is_a_verb else _FHIR.get(label) or _FHIR.get(path[-1])


def is_fhir_code(path: Sequence[str], value: str) -> bool:
    """A term of a code system such as LOINC, or the system's own address. It looks like an identifier and is none."""
    if tuple(path[-2:]) == ("coding", "code"):
        return bool(_CODE.fullmatch(value))
    return bool(path) and path[-1] in ("system", "url", "profile", "xmlns") and bool(_STANDARD.fullmatch(value))
