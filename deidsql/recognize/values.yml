# Words that tell what a value is. They are in lower case and without accents, and `_` stands for a space within one.

# Closed sets of values, by the class of a column that holds them.
categories:
  quasi: >-
    male female man woman m f non-binary nonbinary mannlich weiblich homme femme hombre mujer masculino feminino
    femenino 男 女 男性 女性 mr mrs ms miss mx dr prof herr frau mme sr sra jr white black asian hispanic nonhispanic
    non-hispanic latino caucasian african_american native pacific_islander married single divorced widowed separated
    never_married bachelor bachelors master masters doctorate phd high_school college some_college
  sensitive: a+ a- b+ b- ab+ ab- o+ o- heterosexual homosexual bisexual gay lesbian democrat republican

# A religion is one or more of the first words, with no others than the second: `Roman Catholic`, not `Christian Meyer`.
faiths: >-
  christian christianity catholic catholicism protestant orthodox anglican episcopal episcopalian baptist methodist
  lutheran presbyterian pentecostal evangelical reformed congregational unitarian universalist adventist mormon saints
  jehovah's jehovahs quaker mennonite amish coptic muslim moslem islam islamic sunni shia shiite sufi druze jewish jew
  judaism hindu hinduism buddhist buddhism sikh sikhism jain jainism bahai baha'i shinto taoist taoism confucian
  zoroastrian rastafarian pagan wicca wiccan spiritualist scientology humanist atheist agnostic religion religious
  denominational nondenominational katholisch evangelisch catholique musulman catolico catolica evangelico cattolico
beside_faiths: >-
  roman greek russian eastern southern united free reform conservative church of other no non not witness witnesses
  latter seventh day

medical: >-
  disorder disease syndrome finding procedure therapy surgery screening infection cancer tumor diabetes asthma
  hypertension depression anxiety fracture allergy acute chronic tablet capsule injection injectable oral vaccine hiv
  hepatitis migraine blood mg

# Words that make a value the name of a hospital, school or other institution, even one that is named after a person.
institutions: >-
  hospital hospitals clinic clinics infirmary hospice sanatorium center centre healthcare health medical memorial
  pharmacy practice nursing rehabilitation institute university college school academy krankenhaus klinik klinikum
  spital praxis hopital clinique clinica ospedale ziekenhuis szpital universitat universite universidad schule ecole

# Words that say "street" and little else, and the endings of languages that join them on.
street_words: >-
  street st road rd avenue ave av avda boulevard blvd bd lane ln drive highway hwy parkway pkwy terrace crescent apt
  suite rue chemin impasse allee quai calle avenida paseo carrera camino carretera plaza rua travessa alameda rodovia
  estrada praca via viale piazza corso vicolo strada strasse str gasse platz weg ul ulica aleja plac utca ter namesti
  cesta sokak sok cadde caddesi sk mah mahallesi jalan jl gg marg nagar duong pho g iela ул улица пр проспект пер бул ш
  наб вул вулиця провулок οδος λεωφορος شارع خیابان רחוב שדרות मार्ग
street_endings: >-
  strasse str gasse allee platz weg straat laan plein gracht dreef singel steeg gatan vagen gata gate veien vegen vej
  gade katu kuja tie polku gatve vegur braut

town_prefixes: north south east west new lake port fort saint san santa sankt bad mount
town_endings: >-
  ton town ville burg burgh borough bury berg port mouth haven side shire chester furt fort stad land view field heim
  dorf hausen grad sk 市 县 区 區 町 村 郡 시 군 구

# Small words that show a sentence.
grammar: >-
  the a an and or but of to in on at for with from by is are was were be been has have had not no i my me we our you
  your he she his her they it this that please will would can about
