# Dutch, of the Netherlands and of Belgium. ../en/pack.yml explains the sections.

pipeline: nl_core_news_md
locales: nl_NL nl_BE
traits: [dotted_thousands, compounds]

months:
  [januari jan, februari feb, maart mrt, april apr, mei, juni jun, juli jul, augustus aug, september sep sept,
   oktober okt, november nov, december dec]
weekdays: [maandag, dinsdag, woensdag, donderdag, vrijdag, zaterdag, zondag]

words:
  neighbour: af fy
  function: >
    ben bent
    de van het een en in is dat op te zijn voor met die niet aan er om ook als dan maar bij of uit nog naar door over ze
    zich hij ik je u we wij mijn uw haar heeft heb hebben was werd wordt worden kan wil geen deze dit tot wel graag
    bedankt hallo woon woont naam jaar veel meer alle zou zal moet kunt kunnen hun hem ons mij na tegen zonder onder
    tussen omdat want toen nu al weer waar wat wie hoe hier daar heel zeer werden waren had volgens
  article: het een deze dit mijn onze ons uw
  the: het
  a: een
  my: mijn zijn haar onze uw hun
  and: en of
  in: in te
  near: nabij
  at: op aan
  to: naar
  from: uit
  of: van
  by: door
  with: met
  is: is was luidt zijn
  auxiliary: is was heeft had werd wordt zal wil
  letter: u
  short_form: dhr mevr mw ir ing mej geb nr tav
  calendar: kerst kerstmis pasen pinksteren sinterklaas koningsdag
  region: >
    europa amerika azië afrika vs verenigde_staten engeland schotland holland rusland korea vlaanderen wallonië
    friesland drenthe overijssel gelderland flevoland zeeland brabant limburg noord_holland zuid_holland noordzee

  honorific: dhr mevr mw mevrouw meneer mijnheer heer mej ir
  title: >
    dokter professor ing ds pastoor dominee zuster rechter advocaat agent inspecteur kapitein generaal president premier
    minister staatssecretaris burgemeester wethouder oom tante opa oma koning koningin prins prinses graaf hertog paus
    bisschop familie
  greeting: hallo hoi beste geachte lieve dag groet groeten groetjes mvg hoogachtend bedankt goedemorgen goedemiddag
  kin: >
    echtgenote echtgenoot vrouw man moeder vader zoon dochter broer zus neef nicht kleinzoon kleindochter vriend
    vriendin partner zwager schoonzus schoonzoon schoondochter weduwe
  person: >
    patiënt patiënte cliënt cliënte klant gebruiker verzekerde medewerker medewerkster werknemer aanvrager leerling
    student huurder verhuurder getuige slachtoffer verdachte arts huisarts chirurg verpleegkundige behandelaar monteur
    chauffeur bezorger afzender ontvanger contactpersoon auteur ondergetekende handtekening buurman buurvrouw collega
    kind genaamd directeur voorzitter woordvoerder trainer tav
  name_field: naam namen voornaam voornamen achternaam familienaam meisjesnaam roepnaam voorletters
  name_part: mijn zijn haar uw volledige
  header: van aan door betreft
  introduction: >
    ik_heet heet ik_ben spreekt_met gesproken_met gesprek_met overleg_met gezien_door behandeld_door getekend_door
    op_naam_van namens getrouwd_met
  telling: bel vraag bedank
  addressing: met door aan voor bij volgens aldus zegt zei
  action: zegt zei belde belt vraagt vroeg schrijft schreef antwoordde bevestigde verklaarde vertelt vertelde meldt woont woonde overleed
  particle: het t te vd
  abbreviation: oa bv nv vs ww
  lettered: vitamine hepatitis type groep plan klasse graad bijlage figuur tabel blok fase stadium niveau

  named_after: teken test proef schaal score index classificatie criteria methode katheter tumor wet stelling fractuur cyste virus reflex
  only_named_after: ziekte syndroom morbus lymfoom sarcoom

  care: ziekenhuis kliniek gasthuis verpleeghuis umc medisch_centrum gemeente
  site: centrum instituut stichting universiteit hogeschool college school apotheek praktijk luchthaven station
  premises: kantoor filiaal winkel magazijn vestiging
  saint: sint
  ward: afdeling polikliniek cardiologie oncologie neurologie chirurgie geneeskunde telefoon
  stay: opgenomen overgeplaatst behandeld geopereerd woont wonende woonachtig geboren
  home: woon woont wonen woonde wonende woonachtig geboren werkt
  travel: reis vlucht verhuisd
  settlement: stad dorp gemeente plaats wijk
  compass: noord zuid oost west
  town_prefix: den sint

  way_before: laan plein
  way_after: straat laan plein gracht kade singel dijk steenweg dreef markt
  street_ending: laan singel steeg plantsoen steenweg
  way_ending: kade dijk hof pad markt park baan lei wal erf
  flat: bus appartement verdieping etage kamer nr
  floor: bis hs huis hoog zwart rood
  box: antwoordnummer
  address: adres woon woont wonende woonachtig bezorgen sturen verhuisd

  marker: nummer nummers code kenmerk
  filler: is was luidt zijn mijn uw het de op met nieuwe mij me eindigt eindigend
  specific: bsn postcode kenteken pincode
  speaker: klant patiënt cliënt gebruiker medewerker
  status: ja nee geen onbekend onjuist fout ongeldig juist leeg verlopen vergeten nvt
  measure: seconden gram kilo meter kilometer liter dollar gulden cent miljoen miljard graden procent ton hectare
  count: minuten uur uren dagen weken maanden jaar jaren keer stuks personen mensen inwoners klanten stemmen

  ordinal: e ste de
  range: en tot t/m
  on_date: op van tot sinds vanaf per datum d.d dd
  birth: geb geboren geboortedatum geboren_op
  version: versie

  password: wachtwoord paswoord
  secret: sleutel
  login: gebruikersnaam inlognaam
  user: gebruiker

labels:
  NATIONAL_ID: burgerservice sofi rijksregister insz paspoort identiteitskaart rijbewijs document btw kvk
  CREDIT_CARD: kaart creditcard pas
  US_BANK_NUMBER: bankrekening rekening
  ACCOUNT_NUMBER: klant polis lid lidmaatschap relatie contract abonnement verzekerde debiteur
  MEDICAL_ID: patiënt cliënt opname recept agb big riziv zis
  VEHICLE_ID: kenteken nummerplaat chassis
  DEVICE_ID: serie apparaat
  PHONE_NUMBER: telefoon mobiel gsm bel bellen terugbellen bereikbaar bereiken toestel
  ADDRESS: huisnummer
  DATE_TIME: geb geboren geboortedatum
  SECRET: pincode beveiligingscode verificatiecode toegangscode
  ID: kenmerk dossier zaak referentie reservering boeking personeel student schade gebruiker
  HARMLESS: bestelling bestel order factuur partij model artikel product versie fout bedrag totaal prijs saldo aantal pagina wet vlucht trein lijn

fields:
  PERSON: voornaam voornamen achternaam familienaam meisjesnaam roepnaam rekeninghouder
  ADDRESS: adres straat straatnaam woonadres afleveradres factuuradres
  LOCATION: plaats woonplaats stad gemeente geboorteplaats
  USERNAME: gebruikersnaam inlognaam
  SECRET: wachtwoord paswoord

examples:
  drug: paracetamol ibuprofen aspirine diclofenac metformine omeprazol prednison insuline diazepam antibiotica morfine
  illness: >
    alzheimer parkinson crohn hodgkin salmonella lymfoom neuropathie fibromyalgie oedeem echografie carcinoom biopsie
    hypertensie longontsteking
  people: >
    nederlandse nederlands nederlanders belgische vlaamse duitse duitsers franse frans engelse engels amerikaanse
    amerikanen chinese europese italiaanse spaanse russische britse turkse marokkaanse joodse romeinse
  place: >
    amsterdam rotterdam eindhoven tilburg breda nijmegen arnhem haarlem zwolle deventer alkmaar venlo assen gouda
    antwerpen gent brugge leuven hasselt mechelen londen parijs

patterns:
  dotted_date: ['{{day}}\. ?{{month_number}}\. ?\d\d']
  past: ['(?:[^n]de|te)$']
  technical: ['(?:ing|ingen|heid|heden|schap|tie|ties|iteit|isme|itis|ose|emie|pathie|tomie|scopie|grafie|logie|gram|ische?|lijke?|ieve|eerde?|baar|bare)$']
  postcode: ['(?:B-)?(?!1[5-9]\d\d|20[0-3]\d)\d{4}']
  POSTAL_CODE: ['(?<![\w.,-])[1-9]\d{3} ?(?!SA|SD|SS|[KMGT]B|M[GLM]|K[GMW]|CM|EU)[A-Z]{2}\b(?!-)']
  LOCATION: ['\b[1-9]\d{3} ?[A-Z]{2},? {1,2}((?:''s-)?[A-Z][a-z][\w-]+(?: [A-Z][a-z]+)?)(?= *(?:[.,\n]|$))'] # the town after a postcode
  NATIONAL_ID: ['\b\d\d\.\d\d\.\d\d-\d{3}\.\d\d\b', '\b\d{4}\.\d\d\.\d{3}\b']
  VEHICLE_ID: ['\b(?=[A-Z\d-]{8}\b)(?=[\d-]{0,6}[A-Z])(?=[A-Z-]{0,6}\d)(?:(?:[A-Z]{1,3}|\d{1,3})-){2}(?:[A-Z]{1,3}|\d{1,3})\b', '\b[12]-[A-Z]{3}-\d{3}\b']
  AGE:
    - (?i)(?<![\w.,])(?<!sinds )({{old}})(?=[ -]?(?:jarige?\b|jaar(?! geleden)|jr\b))
    - (?i)\bleeftijd(?:\ van)?\W{1,4}({{old}})\b
