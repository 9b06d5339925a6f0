# German, of Germany, Austria and Switzerland. ../en/pack.yml explains the sections.

pipeline: de_core_news_md
locales: de_DE de_AT de_CH
traits: [nouns_take_capitals, dotted_thousands, compounds]

months:
  [januar jänner jan, februar feber feb, märz maerz mär mrz, april apr, mai, juni jun, juli jul, august aug,
   september sep sept, oktober okt, november nov, dezember dez]
weekdays: [montag, dienstag, mittwoch, donnerstag, freitag, samstag sonnabend, sonntag]

words:
  neighbour: lb
  function: >
    der die und in den von zu das mit sich des auf für ist im dem nicht ein eine als auch es an werden aus er hat dass
    sie nach wird bei einer um am sind noch wie einem über einen so zum war haben nur oder aber vor zur bis ich wir mein
    meine ihr ihre bitte danke wurde bin habe kein keine vom seit sehr hallo heiße wohne dieser diese dieses alle wenn
    weil denn doch schon sein seine ihren ihnen uns mich mir durch gegen ohne unter zwischen kann können soll muss hatte
    wurden waren mehr jetzt heute
  article: der die das dem den des ein eine einer einem einen eines mein meine unser unsere dieser diese im zum zur beim am
  the: der die das dem den des
  a: ein eine einer einem einen eines kein keine
  my: mein meine meinem meiner meinen sein seine seinem seiner ihr ihre ihrem ihrer unser unsere
  and: und oder sowie o. u. bzw.
  in: in
  near: nahe
  at: im
  to: nach
  from: aus
  of: von
  by: von durch
  with: mit
  is: ist war lautet sind
  auxiliary: ist war hat hatte wird wurde will sei habe
  short_form: hr fr med dipl ing univ priv doz mag pat geb str nr ca bzw ggf dent rer nat phil habil prim
  plural: e n en er es nen # the endings that a noun takes and a name does not
  everyday: hause straße
  calendar: weihnachten ostern pfingsten silvester
  region: >
    europa amerika asien afrika usa großbritannien england schottland holland russland korea sowjetunion ddr brd bayern
    sachsen hessen thüringen brandenburg niedersachsen saarland nordrhein westfalen württemberg rheinland pfalz
    schleswig holstein mecklenburg vorpommern tirol kärnten steiermark vorarlberg burgenland niederösterreich
    oberösterreich atlantik pazifik mittelmeer ostsee nordsee alpen

  honorific: herrn hr fr dres fräulein frl med dent habil mag dipl doz prim ddr
  title: >
    doktor professor professorin univ priv pd ing rer nat phil oa oä fa schwester pfleger pfarrer pater richter
    richterin rechtsanwalt rechtsanwältin kommissar oberarzt oberärztin chefarzt chefärztin präsident präsidentin
    minister ministerin kanzler kanzlerin bürgermeister bürgermeisterin senator general trainer onkel tante oma opa
    könig königin prinz prinzessin papst bischof kollege kollegen kollegin familie herzog herzogin graf gräfin kaiser
    kaiserin fürst fürstin freiherr freiin landrat landrätin sekretär sekretärin
  greeting: hallo hi liebe lieber moin servus grüße grüßen gruß grüsse grüssen gruss danke lg vg mfg hochachtungsvoll guten_tag
  kin: >
    ehefrau ehemann gattin gatte mutter vater sohn tochter bruder cousin cousine neffe nichte enkel enkelin großmutter
    großvater freund freundin lebensgefährte lebensgefährtin schwager schwägerin schwiegersohn schwiegertochter witwe
  person: >
    patient patientin patienten pat kunde kundin kunden nutzer inhaber inhaberin versicherte versicherter mitarbeiter
    mitarbeiterin antragsteller schüler schülerin mieter mieterin vermieter zeuge zeugin angeklagte kläger arzt ärztin
    hausarzt hausärztin assistenzarzt assistenzärztin stationsarzt operateur techniker berater sachbearbeiter
    sachbearbeiterin fahrer absender empfänger ansprechpartner ansprechpartnerin autor autorin gez unterschrift nachbar
    nachbarin chef chefin betreuer betreuerin kind namens geborene sprecher sprecherin geschäftsführer vorsitzende
    vorsitzenden vorsitzender politiker politikerin leiter leiterin direktor direktorin abgeordnete anwalt anwältin
    experte expertin manager spieler spielerin stürmer torwart kapitän sänger sängerin regisseur nachfolger vorgänger
  name_field: name namen vorname nachname familienname geburtsname spitzname
  name_part: mein sein ihr
  header: diktiert von an betrifft betr
  introduction: laut so ich_heiße ich_heisse heißt ich_bin hier_ist hier_spricht gespräch_mit rücksprache_mit verheiratet_mit im_auftrag_von
  addressing: mit von an für bei sagt sagte
  action: >
    sagt sagte fragt fragte möchte schreibt schrieb antwortete bestätigte erklärt erklärte betont betonte meint meinte
    mitteilte mitteilt kritisierte forderte warnte kündigte ergänzte räumte glaubt erinnert berichtet berichtete rief wohnt wohnte lebt lebte starb geb geboren
  also_a_noun: >
    adler bauer bayer bär berner binder brenner dorn fink fischer förster fuchs geier geiger gärtner grill hahn hammer
    hering hirsch hirt hummel kaufmann keller killer klotz koch kohl kranz maurer nagel pfeffer pilz rausch renner ritter
    sattler schlosser schmied schneider schreiner schuster schäfer schüller springer stock sturm strauß vogel zimmermann
  particle: zur
  post: oa fa pd ca md
  abbreviation: zb ua ag kg ev op ct mr ek tk va zn
  lettered: vitamin hepatitis typ gruppe plan klasse grad anlage abbildung tabelle haus phase stadium stufe station

  named_after: >
    zeichen test skala score index klassifikation kriterien färbung technik methode manöver katheter tumor zellen
    fraktur zyste drüse lagerung operation op virus reflex drainage nach stadium typ
  only_named_after: morbus syndrom krankheit lymphom sarkom thyreoiditis

  care: >
    krankenhaus klinik klinikum spital universitätsklinik universitätsklinikum uniklinik landeskrankenhaus pflegeheim landkreis
    hospital lkh kkh akh
  site: zentrum institut stiftung universität gymnasium schule apotheke praxis flughafen bahnhof
  premises: büro filiale lager werk standort
  saint: sankt bad
  ward: abteilung station ambulanz kardiologie onkologie neurologie chirurgie medizin innere telefon facharzt fachärztin
  stay: aufgenommen verlegt behandelt operiert wohnt wohnhaft geboren aufenthalt
  home: wohne wohnt wohnen wohnhaft lebt lebe geboren arbeitet
  travel: reise flug umzug gezogen
  settlement: stadt dorf gemeinde dorfes ort ortschaft ortsteil ortsteile ortsteilen stadtteil weiler kreis bezirk
  compass: nord süd ost west
  town_prefix: bad sankt

  way_after: ring damm ufer chaussee steig pfad markt promenade zeile graben landstraße
  street_ending: chaussee promenade twiete
  way_ending: ring ufer steig pfad markt zeile graben wall stieg kamp
  flat: wohnung whg stock etage stiege top tür haus zimmer nr
  floor: eg og dg hinterhaus links rechts
  address: adresse anschrift wohnhaft wohne wohnt wohnsitz liefern lieferung schicken senden

  marker: nummer nummern zahl kennung kennzeichen zeichen code
  filler: ist war lautet sind mein meine ihre die der unter mit neue mich uns an endet auf
  specific: station zimmer zi kennzeichen postleitzahl fall fallzahl pid piz svnr kvnr durchwahl az aktenzeichen
  speaker: kunde kundin patient patientin nutzer benutzer mitarbeiter
  status: ja nein keine keiner unbekannt falsch ungültig richtig leer abgelaufen vergessen entfällt
  measure: sekunden gramm kilo meter kilometer liter dollar franken mark cent millionen milliarden mio mrd grad prozent tonnen hektar
  count: minuten stunden tage tagen wochen monate monaten jahre jahren mal stück einheiten personen menschen einwohner stimmen

  ordinal: . ten
  range: und bis bis_zum
  on_date: am vom bis zum seit ab dem den datum
  birth: geb geboren geburtsdatum geburtstag geb._am geboren_am

  password: passwort kennwort
  secret: schlüssel zugangsdaten
  login: benutzername nutzername anmeldename benutzerkennung
  user: benutzer nutzer

labels:
  NATIONAL_ID: >
    steuer steuer_id idnr ust personalausweis ausweis reisepass pass führerschein sozialversicherung
    rentenversicherung sv svnr ahv
  CREDIT_CARD: karte kreditkarte
  US_BANK_NUMBER: blz bankleitzahl bankverbindung
  ACCOUNT_NUMBER: konto kto kunde kunden kd mitglied vertrag police versicherung versicherungsschein zähler
  MEDICAL_ID: station zimmer zi patient pat pid piz fall fallzahl aufnahme versicherte versicherten patienten krankenversicherte kvnr befund labor histologie rezept lanr bsnr
  VEHICLE_ID: kennzeichen kfz nummernschild fahrgestell
  DEVICE_ID: serie gerät
  PHONE_NUMBER: telefon telefax handy mobil ruf rückruf festnetz durchwahl dw anrufen erreichbar erreichen fon
  POSTAL_CODE: postleitzahl wohnhaft
  ADDRESS: hausnummer
  DATE_TIME: geb geboren geburtsdatum
  SECRET: tan geheimzahl prüfziffer sicherheitscode bestätigungscode zugangscode
  ID: kennung akte aktenzeichen az vorgang referenz buchung personal matrikel schaden sendung benutzer
  HARMLESS: >
    bestellung bestell auftrag rechnung charge modell artikel art produkt fehler betrag summe preis saldo menge seite
    gesetz paragraph flug zug linie

fields:
  PERSON: vorname nachname familienname geburtsname patientenname kundenname kontoinhaber karteninhaber
  ADDRESS: adresse anschrift straße wohnanschrift lieferadresse rechnungsadresse
  LOCATION: ort wohnort stadt geburtsort gemeinde
  USERNAME: benutzername nutzername
  SECRET: passwort kennwort

examples:
  # Nouns, which their capitals do not tell from names.
  word: >
    tisch wagen auge hand kopf arzt lehrer fahrer minister sprecher polizei gericht partei verein firma preis geld
    woche abend wetter regen baum hund pferd brot wasser fenster treppe brief rechner gerät motor spiel sieg tor angst
    freude grund ziel frage antwort beginn verlauf befund zustand leber niere lunge magen haut blut schmerzen direktor
    kunde nachbar bürger soldaten kirche schule museum theater roman film musik krieg gesetz vertrag konzern bank
  drug: >
    paracetamol ibuprofen aspirin diclofenac metformin ramipril cortison heparin insulin diazepam pantoprazol marcumar
    novalgin antibiotika morphin
  illness: >
    alzheimer parkinson crohn salmonellen lymphom tachykardie neuropathie fibromyalgie dyspnoe ödem sonographie
    koloskopie kreatinin karzinom biopsie hypertonie stenose pneumonie anamnese läsion thorax abdomen
  people: >
    deutsche franzosen engländer amerikaner chinesen europäer italiener spanier russen türken briten juden muslime
    christen katholiken österreicher
  place: >
    hamburg münchen köln dresden bremen kassel erfurt rostock augsburg bielefeld göttingen ulm passau cottbus celle
    flensburg tübingen graz linz innsbruck klagenfurt zürich basel luzern london

patterns:
  dotted_date: ['{{day}}\. ?{{month_number}}\. ?\d\d']
  technical:
    - (?:ung|heit|keit|schaft|tion|sion|ität|ismus|itis|ose|ämie|pathie|tomie|plastik|skopie|gra[fp]h?ie|logie|gramm|nis|enz|anz|ment|ium|isch|lich|ös|iv|iert|ierend|al|är)(?:e[nmrs]?|s|se)?$
  town_ending:
    - ...(?:dorf|hausen|heim|ingen|hain|stedt|[^bs]itz|ow|[^brt]au|burg|berg|bach|felde|brück|furt|kirchen|hofen|rode|hagen|büttel|walde|weiler|beck|brunn)$
  surname_ending: ['^[A-ZÄÖÜ][a-zäöüß]{3,}(?:huber|gruber|lechner|leitner|m[ae][iy]er|ma[iy]r|müller)$']
  past:
    - '^[a-zäöüß]{3,}te$'
    - >-
      ^(?:ver|be|er|ge|ent|wider|über|unter)?(?:kam|gab|nahm|ging|hielt|traf|sprach|schwieg|schoss|lief|fiel|blieb|stand|sah|fand|wann|lor|schrieb|rief|zog|fuhr|trat|ließ|bat|bot|schlug|wies|wurde)$
  postcode: ['(?:D-? ?)?\d{5}', '(?:A|CH|FL)[- ]{1,3}\d{4}', '(?!1[5-9]\d\d|20\d\d)\d{4}']
  am: ['(?:Am|Im|An de[rnm]|Auf de[rm]|In de[rn]|Zu[mr]|Unter de[nr]|Hinter de[rm]) ']
  noun: ['[A-ZÄÖÜ][a-zäöüß][\w.-]{1,30}']
  ADDRESS:
    # Any noun is a street before a number, a postcode and a town. "Am Hang 12" is one where it stands apart.
    - '\b{{am}}?(?:[A-ZÄÖÜ][a-zäöüß]{2,12}e[rs]? )?{{noun}} \d{1,3} ?[a-z]?(?:/\d\d?){0,3},?\s{1,3}(?:[A-Z]{1,2}-)?(?:\d{5}|(?!19|20)\d{4}) (?!<<measure count>>\b){{noun}}'
    - '(?m)(?:^|(?<=[,:] )){{am}}(?!<<calendar>>|Tag|Alter|Jahr){{noun}} \d{1,3} ?[a-z]?(?= *(?:$|,? \d{4,5}\b))'
  # A postcode and its town, on a line of their own or after a comma; and the town that dates a letter.
  LOCATION:
    - (?m)(?:^|(?<=[,:] )|(?<=wohnhaft )|(?<=\bin ))\d{5} (?!<<measure>>\b|<<count>>\b)[A-ZÄÖÜ][a-zäöüß][\w-]+
    - (?m)^ *((?!<<calendar>>)[A-ZÄÖÜ][a-zäöüß]{2,20}), (?:am |den |d\. )?(?={{day}}\. ?\w{1,9}\.? ?{{year}})
  VEHICLE_ID: ['\b[A-ZÄÖÜ]{1,3}-[A-Z]{1,2} \d{2,4}[EH]?\b']
  MEDICAL_ID: ['\bauf (?:die |der )?([A-Z]{1,5}-?\d\d?[a-z]?)(?![\w/-])'] # a ward
  PHONE_NUMBER: ['\b(?:Fax|Tel|DW)\.?:? -(\d{2,5})\b'] # an extension
  NATIONAL_ID: ['\b756\.\d{4}\.\d{4}\.\d\d\b', '\b\d\d [0-3]\d[01]\d{3} [A-Z] \d{3}\b']
  DATE_TIME:
    # A day and a month, each with its full stop, or the first day of a range.
    - (?<![\w.,])(?<!^)((?:{{day}}\.? ?(?:-|bis|und|/) ?)?{{day}}\. ?{{month_number}}\.)(?![\d])
    - (?<![\w.,])({{day}}\.(?:{{month_number}}\.?)?) ?(?:-|bis(?:\ zum)?|und|/) ?(?={{day}}\. ?{{month_number}}\.)
    - (?<![\w.,])({{day}}[. ] ?{{month_number}}[. ] ?(?:19|20)\d\d)\b
    - (?<![\w.,])((?:0[1-9]|1[0-2])\.{{year}})
    - (?i)\b<<on_date>> ({{day}}\.{{month_number}})(?![\d.,]| ?(?:uhr|%|<<measure>>)\b)
    - (?:(?<![\w/.,-])(?=0|1[0-2])|(?<=\()|(?<=\bseit )|(?<=\bab )|(?<=\bED ))({{month_number}}/\d\d)(?![\w/]|[.,]\d| ?<<measure>>\b)
  AGE:
    - (?i)(?<![\w.,])(?<!vor )(?<!seit )({{old}})(?=[ -]?(?:j[äa]e?hr|j\.|jahre alt|jahren?\b|\. (?:lebensjahr|lj|geburtstag)))
    - (?i)\balter(?:\ von)?\W{1,4}({{old}})\b
    - \b[A-Z][a-zäöüß]{1,20} \((9\d|10\d)\)
