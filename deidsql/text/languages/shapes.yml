# The shapes of numbers, dates and addresses, as regular expressions that each language fills with its own words.
# A pattern is a list of alternatives, and a pack's `patterns` add to it. <<title kin>> stands for any word of those
# roles, and {{house}} for another pattern. Where a match has a group, the last group is the find.

patterns:
  # Numbers that go whatever stands around them.
  ssn: ['\d{3}([-. ])\d\d\1\d{4}']
  card: ['[2-6]\d{3}(?:(?:[-. ]{1,3}\d{4}){3}(?:[- ]\d{1,3})?|[- ]\d{6}[- ]\d{4,5})']
  phone:
    - '\+[1-9 ][^.]{7,}|\+\d{1,3}(?:\.\d+){2,}'
    - '0\d(?:(?:\.\d\d){4}|(?:\.\d{3,4}){2})'
    - '(?:1[-. ]?)?\(?\d{3}\)?[-. ]{1,3}\d{3}[-. ]{1,3}\d{4}{{extension}}?'
  extension: [' ?(?i:x|ext\.?|extension) ?\d{1,6}']
  iban: ['(?<![^\W_])(?=[A-Za-z]{2}\d\d)(?i:{{iban_country}})(?=(?:[A-Za-z -]{0,21}+\d){10})\d\d(?:[A-Za-z0-9]{11,30}|{{iban_groups}})\b']
  iban_country:
    - A[DELTZ]|B[AEGHRY]|C[HRYZ]|D[EKO]|E[EGS]|F[IOR]|G[BEILRT]|H[RU]|I[ELQST]|JO|K[WZ]|L[BCITUVY]|M[CDEKRTU]|N[LO]
    - P[KLST]|QA|R[OS]|S[ACEIKM]|T[LNR]|UA|V[AG]|XK
  iban_groups: ['(?:[ -][A-Za-z]{4})?(?:[ -](?=[A-Za-z]{0,3}\d)[A-Za-z0-9]{4}){2,7}(?:[ -](?=[A-Z]{0,2}\d)[A-Z0-9]{1,3})?']
  # Numbers that stay, unless a label says otherwise.
  round: ['(?:1[89]|20)\d\d', '[1-9]\d{0,2}0{2,}+', '[1-9]\d?0'] # a year or a round figure
  amounts: ['{{round}}(?:[-/ ]+{{round}}(?!\d)){0,4}', '(?:1[89]|20)\d\d[-/ ]\d\d', '[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000']
  ordinary:
    - '\+?\d+\.\d+|[\d.]+[eE][-+]?\d+|0[xX][0-9A-Fa-f]{1,16}' # a decimal, or a hex code
    - '\d{1,3}(?:\.\d{1,5}+){1,3}[-_.a-z][\w.-]*|[vV]\d+\.[\w.-]*' # a version
    - '\d+(?:[xX]\d+)+[a-z]*|\d{1,4} [xX] \d+' # a size
    - '\d{1,6}(?:[./-]\d{1,6}){0,2}{{glued_unit}}(?:[-/]\w+)*'
    - '97[89](?:-\d+){4}|i[3579]-\d{4,5}[A-Z]{0,2}' # a book, or a processor
  glued_unit: ['-?[a-z]{2,12}', '[kmvwpxsgh]', '-?(?i:[kmgt]i?b|[kmg]?hz|m[glms]|mah|k[gmw]h?|iu|[ap]m)']
  # The codes of faults, standards and orders. A passport or a plate may start with the same letters.
  of_a_thing: ['(?i:CVE|CWE|KB|RFC|ISO|IEC|ORA|ERR|ERROR|SQL|HTTP|ICD|SKU|ORD|ORDER|INV|TKT|INC|RMA|NCT)[-_]?\d[\d._-]*+([\w.-]*)']
  # The words beside a number.
  priced: ['(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CAD|AUD|INR|JPY|CHF|CNY|SEK|NOK|DKK|PLN|TRY|Rs\.?)) ?$']
  measured: [' ?[%°€£]', '[ -]?<<measure>>\b(?!''|[ _]?[:=#])', '/(?:mm|[mμu]l)']
  counted: ['[ -]?<<count>>\b(?!''|[ _]?[:=#])']
  # Whatever is numbered in these words is one of a kind: a plot, a permit, a decision.
  numbered: ['(?i:\b(?:nos?\.|nrs?\.?|numbers?|n[uú]m[eé]ro|n\.? ?°)|nummer):? ?$']
  after_a_plural: ['(?i:\b(?:nos\.?|numbers|ids):? [\d/, -]++(?:(?:and|or) )?$)']
  # In capitals, these are still words, and no group of a plate or a licence number.
  no_group:
    - I|IS|WAS|ARE|NO|NR|NUM|NUMBER|CODE|ENDING|ID|ON|IN|AT|TO|OF|AND|FOR|THE|OR|BY|BUT|NOT|HAS
    - DOB|SSN|MRN|VIN|PIN|NHS|DL|CC|NPI|ZIP|CVV|EXP|TEL|FAX
  groups_after: ['(?: (?!{{no_group}}\b)(?:(?=[A-Z-]{0,11}\d)[A-Z0-9-]{2,12}|[A-Z]{1,3})(?![\w:'']|[.,]\d)){1,4}']

  # Dates.
  day: ['3[01]|[12]\d|0?[1-9]']
  month_number: ['1[0-2]|0?[1-9]']
  year: ['(?:1[89]|20)\d\d(?!\d)']
  any_year: ['(?:1\d|20)\d\d(?!\d)']
  later_year: ['{{any_year}}', '''\d\d\b']
  short_year: ['\d\d\b(?![:.]\d| \w+s\b| ?h\b| (?i:uhr)| <<month>>\b)']
  old: ['(?:9\d|1[01]\d|12[0-2])(?:\.\d)?'] # an age over 89
  time: ['(?:T\d\d(?::?\d\d){1,2}| \d\d:\d\d:\d\d)(?:[.,]\d{1,9})?(?:Z|[+-]\d\d(?::?\d\d)?)?']
  of: [' <<date_link>> ']
  nth_day: ['{{day}}(?:\.?<<ordinal>>(?![^\W_]))?(?!\d)']
  days: ['{{nth_day}}(?:(?: ?- ?| <<range>> ){{nth_day}}(?![:/]\d| ?(?i:[ap]m)))?']
  date_start: ['(?<![^\W_])(?<!\d\d-\d\d-)(?:<<weekday>>\b\.?,? (?:<<the on_date>> )?)?']
  date_gap: [' ?(?:[-/.]|//) ?']
  with_month:
    - '{{day}}(?P<gap>[-/.]?)<<month>>(?P=gap)(?:{{any_year}}|\d\d\b)' # 3MAY21
    - '{{any_year}}[-/ ]<<month>>[-/ ]{{day}}\b'
    - '<<month>>[-/]{{day}}[-/](?:{{any_year}}|\d\d\b)'
    - '{{days}}(?:\.?\s{0,2}|-|{{of}})<<month>>\b(?:(?:\.?,?\s{1,2}|\.?{{of}}|-)(?:{{later_year}}|{{short_year}}))?'
    - '<<month>>(?:\.?\s{0,2}|-|{{of}}){{days}}(?![^\W_]|:\d)(?:(?: ?,\s{0,2}|\s{1,2}|{{of}}){{later_year}})?'
    - '<<month>>(?:\.?,? |{{of}}|[-/]){{later_year}}'
    - '<<month>>[-/]\d\d\b'
    # Alone, another language's month may be a word of this one, so it counts only in a whole date.
    - '{{day}}(?:\.|er|o)? (?:de )?<<foreign_month>> (?:del? )?{{any_year}}'
  dotted_date: ['\d\d\.[01]\d\.\d\d']
  in_digits:
    - '(?:{{year}}|9999|0001|1753)(?P<a>[-/.]){{day}}(?P=a){{day}}(?!\d){{time}}?'
    - '{{day}}{{date_gap}}{{day}}{{date_gap}}{{year}}'
    - '{{day}} {{day}} {{year}}'
    - '\d\d?(?P<c>[-/]){{day}}(?P=c)\d\d(?!\d|-\d\d?\b(?!/))'
    - '{{dotted_date}}(?!\d)'
    - '{{year}}年{{month_number}}月(?:{{day}}日)?'
    - '(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:{{time}}|\b(?!-))'
    - '(?<!-){{month_number}}/{{year}}'
    - '(?<!-){{year}}-(?:(?:0[1-9]|1[0-2])\b(?!-)|W[0-5]\d(?:-[1-7])?\b)'
  named_date: ['{{date_start}}(?!{{month_as_verb}}\b(?!(?:[-/.,\s]{1,3}|{{of}})''?\d\d)){{with_month}}']
  numeric_date: ['{{date_start}}(?<!\d[./]){{in_digits}}(?![./]\d)']
  # Without a year, 3/4 is as likely a dose or a score.
  short_date:
    - '\b<<on_date weekday>>\W{1,3}(?!24/7|1/[234]\b)({{day}}/{{day}})(?![\w/])'
    - '(?<![\w/])(0[1-9]/[0-3]\d)(?![\w/])'
    - '(?<![\w/.])({{month_number}}/(?:1[34789]|2[1236789]|31))(?![\w/])' # no scale has such a top
  month_as_verb: ['\d\d? (?:may|march|mar|dec|set|ago)'] # "these 2 may fail"

  # The parts of an address.
  number: ['(?<![\w.:$/-])(?<!\d,)\d{1,6}[A-Za-z]?(?:[-/]\d{1,4}[A-Za-z]?|/[A-Z]\b){0,2}(?![\w%]|[.:]\d|,\d{3}\b)']
  no_year: ['(?!(?:19|20)\d\d\b)']
  house: ['{{number}},?', '(?<=\0),?'] # its number may have gone as a phone's
  house_after:
    - '(?:(?i:n[or]?|n[uú]m|km)\.? ?°? ?|#){0,2}{{number}}(?: <<and>> \d{1,3}\b)?'
    - '[A-Z]{1,2}-\d{1,4}\b' # a road
    - '(?i:no|n°|km)\.?\d{1,4}\b'
    - '(?i:s/ ?n)o?\b' # it has none
  nth: ['\d{1,3}(?i:st|nd|rd|th)']
  solid: ['(?!(?:<<small measure>>|(?i:hard|bad gateway|flash|test|usb|ssd|am|pm))\b)'] # no word of "2 hard drive"
  name: ['\p{Lu}\p{L}{0,3}\.', '{{solid}}\p{Lu}[\p{L}''-]{0,30}+', '{{nth}}']
  any_name: ['\p{L}{1,2}\.', '{{solid}}(?!<<count>>\b)\p{L}[\p{L}''-]{0,30}+', '{{nth}}']
  links: ['(?:<<particle of the with>> |(?:[dl]|dell)''){0,2}']
  unit_word: ['\b<<flat>>(?![^\W\d])\.? ?[#:°]? ?']
  unit:
    - '{{unit_word}}(?:\d{1,5}(?:[.,'']\d{1,3})?[A-Za-z]?(?:/\d{1,4})?|[A-Z]-?\d{0,4})\b' # Apt 4B, km 12,5
    - '# ?\d{1,5}(?:[A-Z]|-\d{1,4})?\b'
    - '(?:{{nth}}|\d\d?\.?(?:[oaeºª°]|er|ème)?) ?<<flat>>\b(?!\.? ?\d)' # 3rd floor
    - '\d\d?\.?[oaºª°](?:[ .-]{0,3}(?:[A-Z]|\d[oa]?)\b|[a-h]\b|(?!\p{L}))' # 3º B
    - '\d\d?[ -][A-Z]\b(?!'')'
    - '<<floor>>(?![\w/])'
  after_way: ['\.?(?: ?/)? ?(?<![\p{L}\d])']
  rue: ['\b<<street_before>>{{after_way}}']
  via: ['\b<<street_before way_before>>{{after_way}}']

  # What anchors an address.
  street:
    - '{{house}} (?:{{any_name}} ){1,4}<<street>>\b(?<!Dr(?=\.? \p{Lu}\p{Ll}++(?![ ,]+[\dA-Z])))' # 12 oak st
    - '{{house}} (?:{{name}} ){1,4}(?=\p{Lu})<<way>>\b' # 12 Oak Grove
  street_first:
    - '{{house}}(?: ?(?:bis|ter))? (?:{{rue}}|(?i:avenue|boulevard) ){{links}}{{any_name}}(?: {{links}}{{name}}){0,4}'
    - '{{house}}(?: ?(?:bis|ter))? {{via}}{{links}}{{name}}(?: {{links}}{{name}}){0,4}' # 8 place de la Mairie
    - '(?!via |al |[cC] |C\. ){{via}}(?:\d\d? )?(?:{{links}}{{name}}(?:, ?| )){1,6}{{house_after}}' # Plaza Mayor, 5
    - '(?:via |C\. )(?:{{links}}{{name}},? ){1,4}{{number}}(?=[,.]|$| -| \d{5})'
    - '{{rue}}(?:[\p{L}''.-]{1,30},? ){1,5}{{house_after}}' # calle mayor 5
    - '{{rue}}{{links}}(?:\d\d? {{links}})?{{name}}(?: {{links}}{{name}}){0,5}' # Rua das Flores
    - '(?=\p{Lu}){{via}}\d{1,3} ?[A-Z]?,? (?:#|(?i:no)\.?) ?\d{1,3}[A-Z]?(?: ?- ?\d{1,3})?' # Carrera 7 #32-16
  street_last:
    - '\b(?:{{name}} (?:{{any_name}} ){0,2}|\p{Lu}[\p{L}.-]{1,40}-)<<way_after>>\.? ?{{house_after}}' # Berliner Straße 4
  box:
    - '\b<<box>>\.?,? (?:#|(?i:no)\.? )?\d{1,7}'
    - '\b(?i:plot|block|blk|h\.? ?no\.?) \d{1,5}[A-Za-z]?(?=, \p{Lu})'
    - '\b(?i:apt|apartment|suite|flat)\b\.? ?#? ?\d{1,5}[A-Za-z]?\b(?![.,]\d|%)'
  # A number and a name, in either order, where the sentence promises an address.
  promise: ['(?i:ad+res+|addr|street|residence)e?\b[^\d\n.\0]{0,30}?\s?', '<<address>>(?: \w+){0,4}? (?:<<at to in>>|on):?\s']
  promised_street:
    - '\b{{promise}}(?<=[\s"''*])({{number}},? {{links}}{{name}}(?: {{name}}){0,3}|(?:{{name}} {{links}}){1,4}{{no_year}}{{number}})'
  # A line that is a number and a name, above a line with a postcode.
  street_line: ['(?m:^){{number}}(?: \p{Lu}[\p{L}''.-]{0,30}+){1,4}(?=,?\r?\n\p{Lu}[^\n]{0,40}\d{4})']

  # What stands before it, matched backwards.
  units_before: ['(?r)(?:(?:{{unit}}|{{number}}),?[ \n]){0,3}{{unit_word}}?\Z']
  # Before a flat's number stands its street, whatever that is called.
  street_before_flat:
    - '(?r)(?:{{number}} (?:{{any_name}} ){0,3}{{any_name}}(?: {{number}})?|(?:{{name}} ){0,3}{{any_name}} {{number}})[.,]?\s{1,4}$'
  house_before_name:
    - '(?r)(?:^|[\n>,;:(] ?|\b(?:<<at to is from of>>|on|now|not|for) |\d ){{no_year}}({{number}},? )\Z'
    - '(?:^|\W)({{unit_word}}{{number}},?[ \n])\Z'

  # What follows it.
  house_after_name: ['[.,]? {{no_year}}{{number}}']
  more_of_an_address:
    - '[.,]?[\s>]{1,4}{{unit}}'
    - '(?:[,.] ?|\r?\n| -? ?(?=(?:[A-Z]-)?\d{5}\b))(?:\p{Lu}[\p{L} ]{2,30}, )?(?:[A-Z]-)?\d{4,6}\b'
  part_gap:
    - '(?:\.(?=,| ?[\d#(-]| {{unit}}|\n))?\)?[ \t]{0,3}(?:,|-|(?<= )/(?= [A-Z]{2}\b))?(?:\r?\n[ >*|]{0,8}){0,2},?[ \t]{0,3}'
  sure_part:
    - '{{unit}}'
    - '(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d])\b'
    - '{{postcode}}\b'
    - '[A-Z]\d[\dW] ?[A-Z\d]{4}\b' # an Eircode
    - '[B-HJ-Z]-?\d{0,2}\b(?![/''-])' # a door
  loose_number: ['\d{1,7}[A-Za-z]?(?:-\d{1,4})?(?![\w%/]|[.:]\d)']
  locality: ['{{links}}(?:St\. )?\(?\p{L}[\p{L}''-]{0,40}+(?: \p{Lu}[\p{L}''-]{1,40}+){0,3}(?![\w@:=]| ?:)']
  next_part: ['(?P<gap>{{part_gap}})(?<=[\s,>*.-])(?:{{sure_part}}|(?P<number>{{loose_number}})|(?P<name>{{locality}}))']
  # Soon after an address, a bare number is its correction: "12 Oak Street is wrong, it should be 21".
  other_house: ['(?!)']
  part_end: ['[ \t]*(?:[,.;()"?!\r\n\0-]|$|\d)']

  # Postcodes: any beside a town, and those that are known by their shape alone.
  postcode: ['\d{5}', '\d{4} ?[A-Z]{2}', '\d\d-\d{3}', '\d{3} \d\d']
  postcode_before_town: ['(?<![\w$])(?<!\d[.,-])({{postcode}})(?:[,.]? | ?- ?| ?\()$']
  postcode_after_town: [',? \(?(?!(?:1[5-9]|20)\d\d\b)(\d{4,6}(?:-\d{3,4})?)(?<!000)(?![\w%]|[.,]\d)']
  code_after_name:
    - '{{postcode_after_town}}(?<!00)'
    - '(?:,? (?:[A-Z]\.?){2,4}(?=[ \t])[ \t(]{1,20}|[ \t]{2,20}|\t| \()([A-Z]{1,4}\d{1,5})\b' # Ana Ruiz, M.D.  AR21
  state_code:
    - A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]
  state_after_town: [', ?(?:{{state_code}}|ON|BC|QC|NSW|VIC|QLD)\b(?! [A-Z]{2}|\.[A-Z])']
  lone_postcode:
    - '\b[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}(?<!\d[GMT]B)\b(?!-)' # British
    - '\b[a-z]{1,2}\d[a-z\d]? \d[abd-hjlnp-uw-z]{2}(?<!\d[gt]b)(?<!st|nd|rd|th|hr)\b(?!-)'
    - '\b[ABCEGHJ-NPRSTVXY]\d[A-Z][ -]?\d[A-Z]\d\b(?!-)' # Canadian
    - '(?:\b(?!ID|IN|OR)|(?<=, )){{state_code}},? (\d{5}(?:-\d{4})?)\b(?![-.,]\d)'
    - '\b(\d{5}) (?:area|zip|postcode)\b'
