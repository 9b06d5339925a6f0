# What is an identifier by its shape alone, in every language. Patterns are written as in shapes.yml.
# Each is tried only on a text in which `needs` is found, which is much faster to look for if it starts with a rare sign.
# A match does not count if `not_after` is found in the 20 characters before it. One whose `weight` is `weak` or
# `likely` does not count before a unit, such as mg.
# A pack's pattern under the name of a type is one of these that needs a digit.

patterns:
  # Endings that are also words or kinds of file (.in, .it, .py, .md) make a URL only with a path after them.
  tld: ['com|org|net|edu|gov|mil|info|biz|io|co|uk|ca|de|fr|au|nz|nl|es|eu|ch|se|dk|fi|br|jp|cn|ru|za|ie|dev|xyz|me']
  provider: ['gmail|hotmail|yahoo|outlook|icloud|aol|proton|gmx']
  # Of an email. Japanese, Chinese and Thai put no space between one and the words around it.
  letter: ['[^\W\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af]']
  domain:
    - '(?:[\w-]++\.){1,8}(?:(?![\d_]){{letter}}){2,24}'
    - '[^\W\d_][\w-]{2,63}(?:,(?:com|net|org)\b)?' # a broken one
  # An email that is written so that no program finds it.
  at_sign: ['\s?[\[({<]\s?(?:at|@)\s?[\])}>]\s?', '[_-]at[_-]']
  dot: ['\s?[\[({<]\s?(?:dot|\.)\s?[\])}>]\s?', '[ _-](?:dot|period|point)[ _-]', ' \. ', '\.']
  mailbox: ['(?<![\w.+-])[\w+-]{1,64}(?:(?:{{dot}}| underscore | dash | hyphen )[\w+-]{1,64}){0,4}']
  domain_start: ['(?:[\w+-]{1,64}{{dot}}){1,4}']
  email_end: ['\b(?! at [\w+-]{1,64}{{dot}}\w| ?@|{{at_sign}})']
  octet: ['25[0-5]|2[0-4]\d|[01]?\d?\d']
  ip_dot: ['\.|\[\.\]| \. ']
  path: ['[^\s<>"`|\\\0\u3000-\u30ff]*[^\s<>"`|\\\0\u3000-\u30ff''.,;:!?)\]}*]']
  host: ['(?<![\w@.-])(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}+\.){1,8}']
  client: ['\b(?:mysql\w*|mariadb|psql|pg_\w+|curl|mongo\w*|(?:docker|az|oc) login|sshpass)\b.{0,200}?']
  vcard: [':(?<=(?i:gin|end):)(?i:vcard)']
  # Of a vCard's property: what stands between its name and its value.
  card_value: ['(?:;[^:\n]{0,200}+)?:;*+([^\n]{0,300}[^\W_])']

finds:
  - type: SECRET # letters, a digit and a sign, anywhere in a text that speaks of a password
    needs: 'assw'
    pattern: (?<!\S)(?!\S{1,64}@[\w-]{1,63}\.\w\w)(?=[^\s\d]{0,40}\d)(?=\S{0,40}[A-Za-z]{2})(?=\S{0,40}[^\s*][!@#$%^&])[^\s"=:]{6,40}[^\s"=:.,;)\]}](?=[.,;)\]}]{0,3}(?!\S))
  - type: EMAIL_ADDRESS
    needs: '@'
    pattern: (?<!{{letter}})(?<![.%+-])(?<!\w'){{letter}}(?:{{letter}}|[.%+'-]){0,127}+@(?![0-9]x\.){{domain}}
  - type: PERSON # "Ana Ruiz" <ana@example.com>
    needs: '" ?<'
    pattern: '"([^\W\d_][^"@\n]{1,40})" ?<[^\s<>@]{1,64}@'
  - type: EMAIL_ADDRESS # ana82 at gmail
    needs: ' at '
    pattern: (?i)(?<![\w.+-])(?=[a-z]{0,40}[\d._]\w)[a-z][\w.+-]{3,63}+ at {{provider}}\b(?!\.\w)
  - type: EMAIL_ADDRESS # ana [at] example [dot] com, ana at example dot com
    needs: '[\[({<_-] ?(?:[Aa][Tt]|@)|[ _-][Dd][Oo][Tt](?![^\W_])'
    pattern: '(?i){{mailbox}}(?:{{at_sign}}|(?: ?@ ?| at )(?=[\w.+-]{1,64}\W{1,3}dot)){{domain_start}}[a-z]{2,12}{{email_end}}'
  - type: EMAIL_ADDRESS # ana @ example.com and ana82 at example.com, but not "look at example.com"
    needs: '@ | @| [Aa][Tt] [\w.-]{1,64} ?\. ?[A-Za-z]{2}'
    pattern: >-
      (?i)(?:{{mailbox}}(?: ?@ ?| at (?=[\w.-]{0,64}(?:mail|{{provider}})))|(?<![\w.+-])(?=[a-z]{0,64}(?:[\d._+-]\w|\d|
      underscore )){{mailbox}} at ){{domain_start}}{{tld}}{{email_end}}
  - type: EMAIL_ADDRESS # a letter at a time
    needs: ' @ '
    pattern: '(?<!\S)(?:[\w.] ){2,64}+@(?: [\w.](?!\w)){4,64}'
  - type: URL
    needs: '://|\.(?<=[wW]{3}\.)'
    pattern: (?<![\w+.-])(?:[a-zA-Z][a-zA-Z0-9+.:-]{1,20}://|[wW]{3}\.){{path}}|https?://{{path}}
  - type: URL
    needs: '\.[A-Za-z]{2}'
    pattern: '{{host}}(?:(?!js/)[a-z]{2,12}(?::\d{2,5})?/{{path}}|(?:(?:com?|org|net|ac|gov)\.[a-z]{2}|{{tld}}|COM|ORG)\b(?![.(-]\w)(?:[?:]{{path}})?)'
  - type: IP_ADDRESS
    needs: '\.\]? ?\d{1,3} ?\[?\.'
    pattern: (?<![\d.]){{octet}}(?:{{ip_dot}}{{octet}}){3}(?!\.?\d)
    not_after: (?i)(?:\bv|\b<<version>>\W{1,3}(?:is |to )?)$
  - type: IP_ADDRESS # a mistyped one
    needs: '\.\]? ?\d{1,3} ?\[?\.'
    pattern: (?i)\bip\b\D{1,18}(\d{1,3}(?:{{ip_dot}}\d{1,3}){3})(?!\.?\d)
  - type: IP_ADDRESS # version 6. A time or a MAC address has neither `::` nor a group of four.
    needs: '::|:\w{1,4}:\w{1,4}:'
    pattern: >-
      (?i)(?<![^\W_])(?=[\w:]{5})(?=[:a-f]{0,38}\d)(?=[\w:]{0,38}::|(?:\w{1,4}:){7}|(?=(?:\w{0,4}:){4})[\w:]{0,38}\w{4})(?:[\da-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{1,4}|(?<=::))(?!\w)
  - type: MAC_ADDRESS
    needs: '[-:. ](?:\w\w[-: ]\w\w[-: ]\w\w[-: ]|\w{4}\.\w)'
    pattern: (?i)(?<![^\W_])(?:[0-9a-f]{2}(?::[0-9a-f]{2}){5,7}|(?=[\d .-]{0,16}[a-f])(?:[0-9a-f]{2}(?:[- ][0-9a-f]{2}){5,7}|(?:[0-9a-f]{4}\.){2}[0-9a-f]{4}))\b
  - type: CRYPTO
    needs: '[013]\w{25}'
    pattern: \b(?:0x[0-9a-fA-F]{40}|bc1[a-z0-9]{25,60}|[13](?![0-9a-f]+\b)[a-km-zA-HJ-NP-Z1-9]{25,34})\b

  - type: SECRET
    needs: '-----'
    pattern: '-----BEGIN [A-Z ]{1,40}-----[\w\s+/=:,]*+(?:-----END [A-Z ]{1,40}-----)?'
  - type: SECRET # the keys of well-known services
    needs: '_|-(?<=[a-z]-)|eyJ|A[KS]IA|AIza'
    pattern: (?<![\w-])(?:eyJ[\w-]{8,}+\.[\w-]++\.[\w-]*+|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|(?:[a-z]{2,6}_(?:live|test|prod)_(?=[a-z]*[A-Z0-9])|gh[pousr]_|github_pat_|xox[a-z]-|sk-(?=[\w-]{20})|glpat-)[\w-]{8,})
  - type: SECRET # Base64
    needs: '(?<!\S)\S{40}'
    pattern: (?<![\w+/])(?=[a-z0-9+/]{0,9}[A-Z])(?=[A-Za-z+/]{0,19}\d)[A-Za-z0-9+/]{40,}+={0,2}
  - type: SECRET # both cases, a digit, and a sign within
    needs: '[!#$%^&*@]\S'
    pattern: (?<!\S)(?!<<specific>>#)(?=[^\s\d]{0,30}\d)(?=[^\sa-z]{0,30}[a-z])(?=[^\sA-Z]{0,30}[A-Z])(?=\S{0,30}[^\s*][!@#$%^&*][^\s*.,!])[\w!@#$%^&*()+?~-]{8,32}+(?=[.,]?(?!\S))
  - type: SECRET
    needs: 'phrase|nemonic'
    pattern: '(?i)(?:(?:seed|recovery|pass) ?phrase|mnemonic)(?: is:?|:) ([a-z]{3,12}(?: [a-z]{3,12}){2,23})\b'
  - type: SECRET # login ana / s3cret
    needs: '/'
    pattern: '(?i)\b(?:login|logon|creds):? \w[\w.-]{1,40}+ ?/ ?((?=[^\s\d]{0,30}\d)\S{4,40}[^\s.,;:)\]}])'
  - type: USERNAME # a handle, but not a time or an annotation in a program
    needs: '@|u/'
    pattern: >-
      (?<![\w@])@(?!(?:\d+(?:[ap]m)?|Override|property|param|staticmethod|classmethod|dataclass)\b)\w(?:[\w.-]{0,38}\w)?(?![\w(])|(?<![\w/])/?u/[\w-]{3,30}
  - type: USERNAME # a mention, as Slack stores it
    needs: '@|u/'
    pattern: '<@\w{1,20}\|([^<>|\n]{1,80})>'
  - type: USERNAME # and as Jira does
    needs: '~'
    pattern: '\[~(\w[\w.:-]{1,80})\]'
  - type: PERSON # in a vCard, or an invitation's attendee
    needs: '{{vcard}}|;CN='
    pattern: '(?im)^(?:\w{1,9}\.)?(?:f?n|nickname|sort-string){{card_value}}|;cn="?([^";:\n]{1,80})'
  - type: ADDRESS
    needs: '{{vcard}}'
    pattern: '(?im)^(?:\w{1,9}\.)?(?:adr|label){{card_value}}'
  - type: DATE_TIME
    needs: '{{vcard}}'
    pattern: '(?im)^(?:bday|anniversary){{card_value}}'
  # In X12, as health claims are sent: a person's names or a contact's, and the lines of an address.
  - type: PERSON
    needs: '\*'
    pattern: '\b(?:NM1\*\w\w\w?\*1|PER\*\w\w(?=\*[^\W\d]))\*([^*~\n]{1,60}(?:\*[^*~\n]{1,60}){0,2})'
  - type: ADDRESS # but not the sum N3*x
    needs: 'N(?:M1\*|[34]\*(?:\d+ \w|[^~\n]{1,120}~|[^*\n]{1,30}\*[A-Z]{2}\*))'
    pattern: '(?:^|[~\n])N[34]\*([^~\n]{1,120})'
  - type: USERNAME # of a home folder
    needs: '[/\\]'
    pattern: '(?:/home/|/[Uu]sers/(?!me\b)|(?i:\\users\\{1,2}|\\documents and settings\\{1,2}))(\w[\w.-]*(?: \w+(?=[\\/]))?)'
  # On a command line: mysql -u ana -pS3cret, curl -u ana:s3cret, sshpass -p s3cret.
  - type: USERNAME
    needs: ' -'
    pattern: (?:{{client}} -[uU] ?| --user(?:name)?[ =])['"]?([\w.@-]+)
  - type: SECRET
    needs: ' -'
    pattern: (?:{{client}} -p ?(?![\d-]{1,5}\b)|\bredis-cli\b.{0,200}? -a )['"]?([^\s'"]+)
  - type: SECRET
    needs: ' -'
    pattern: ' (?:(?:-u|--user) [''"]?[\w.@-]+:|--(?:password|token|secret) [''"]?(?!-))([^\s''"]+)'

  - type: DATE_TIME
    needs: '(?<![^\W\d_])<<month foreign_month>>(?![^\W\d_])'
    pattern: '({{named_date}})'
  - type: DATE_TIME
    needs: '\d [MmDdSsAa]'
    pattern: '\b<<on_date>> ({{month_as_verb}})\b'
  - type: DATE_TIME
    needs: '\d(?: ?[-/.年] ?W?\d|\d{7}| \d\d? \d\d)'
    pattern: '({{numeric_date}})'
    not_after: '\b<<version>>\W{0,2}$'
  - type: DATE_TIME
    needs: '/(?<=\d/)\d\d?(?![\w/])'
    pattern: '{{short_date}}'
    weight: weak
  - type: DATE_TIME # without its label, this is a version or three numbers
    needs: '\d[ .]\d\d?[ .]\d\d'
    pattern: \b<<birth>>\W{1,4}(\d\d?[ .]\d\d?[ .]\d\d)\b
  - type: DATE_TIME # its month in Roman numerals
    needs: '[IVX][-/.] ?\d\d'
    pattern: '(?<![\w./-]){{day}}[-/.] ?(?:I[VX]|[VX]I{0,2}|VIII|I{1,3})[-/.] ?(?:{{year}}|\d\d\b)'
  - type: PHONE_NUMBER # an extension, but no size or round factor
    needs: 'x\d{4}'
    pattern: (?<!\S)x\d{4,5}(?<!00)(?![\w/-]|[.,]\d)
    not_after: '\d $'
    weight: weak
  - type: US_BANK_NUMBER
    needs: '[A-Z]{6}'
    pattern: \b(?i:swift|bic)\b[^.\n]{0,40}?\b([A-Z]{6}[A-Z0-9]{2,6})\b
  - type: ID # a booking's code may have no digit at all
    needs: '[A-Z]{6}'
    pattern: '\b(?:[Cc]onfirmation|[Bb]ooking|[Rr]eservation|[Ll]ocator|PNR)(?: (?:[Cc]ode|[Rr]ef|[Rr]eference|[Nn]umber|is))*+(?<![a-z]ion)(?<!ing)[:# ]{1,3}([A-Z]{6})\b(?! [A-Z]{2})'
  - type: ADDRESS # a country's letter, a postcode and a town
    needs: '-(?<=[A-I]-)\d{4}'
    pattern: (?<![\w-])(?:[DFIE]-\d{5}|(?:A|CH|B)-\d{4}) [A-ZÄÖÜ][a-zäöüéè][\w-]+
  - type: ID # a US federal case
    needs: ':\d\d-'
    pattern: \b\d{1,2}:\d\d-[A-Za-z]{2}-\d{3,6}(?:-[A-Z]{2,4}){0,2}\b
  - type: NATIONAL_ID # of Britain and of Hong Kong
    needs: '[A-Z] ?\d\d'
    pattern: \b(?:[A-Z]{2} ?\d\d \d\d \d\d ?[A-D]\b|[A-Z]{1,2}\d{6}\([\dA]\))
  - type: CREDIT_CARD # masked
    needs: '[*xX•][*xX•]{2}'
    pattern: (?<![\w*•])(?:\d{4,6}[ -]?)?(?:[*xX•]{4}[ -]?){1,3}+[*xX•]{0,3}\d{4}\b
  - type: US_SSN # masked
    needs: '[*xX•][*xX•]{2}'
    pattern: (?<![\w*•])[*xX•]{3}-[*xX•]{2}-\d{4}\b
  - type: CREDIT_CARD
    needs: ',\d{4},'
    pattern: (?<![\w,])[2-6]\d{3}(?:,\d{4}){3}\b
  - type: LOCATION
    needs: '\.\d\d'
    pattern: '(?<![\w.])-?\d\d?\.\d{4,15}°?(?: ?[NS])?(?:, ?| )-?\d{1,3}\.\d{4,}(?:°? ?[EW]\b)?'
  - type: LOCATION
    needs: '\.\d\d'
    pattern: \b(?i:lat|latitude|lon|lng|longitude)\W{1,6}?(-?\d{1,3}\.\d{2,})
  - type: LOCATION
    needs: '°'
    pattern: \b\d{1,3}° ?\d{1,2}['′] ?(?:[\d.]{1,7}["″] ?)?[NSEW]\b
