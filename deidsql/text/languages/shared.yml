# What holds in every language: each pack adds to this. en/pack.yml explains the sections.
# A word belongs here only if it means nothing else in any language that has a pack.

words:
  honorific: mr mrs mx dr drs prof mme mlle herr frau messrs
  title: monsieur madame sra señor señora sheikh imam rabbi sir lady lord
  short_form: mr mrs ms mx dr drs prof rev st mt ft vs
  particle: >
    van von vom der den dem de del della di da das dos do du la le el al bin binti ibn bint ben ter ten op af y e zu
    los las
  suffix: jr sr ii iii iv
  credential: phd jr
  abbreviation: us usa uk un eu ok id tv ai it sa nv bv llc phd iv im ps nb
  saint: st saint
  town_prefix: new san santa los las el st fort port
  marker: "# id ids nr num"
  specific: pin cvv cvc otp ssn mrn plz
  not_postal: email mail ip ipv mac web wallet server host remote
  status: n/a null none nil nan true false ok tbd
  version: version v build release firmware
  password: password passwd passcode passphrase pwd pw
  secret: >
    secret token credential credentials bearer cookie authorization:_basic api_key access_key secret_key private_key
    license_key licence_key product_key auth_key encryption_key ssh_key pass
  login: user_name user_id screen_name login_name login_id gamertag nickname
  user: user login logon uid alias instagram insta twitter skype discord telegram snapchat tiktok github steam ig
  measure: >
    g mg μg ug ng pg kg mcg l ml dl cl cc mm cm km nm μm ms μs ns kb mb gb tb kib mib gib tib bytes bits hz khz mhz ghz
    mah kw kwh iu ui ie mmhg mmol μmol meq bpm rpm mph psi oz lb lbs px pcs kcal kbps mbps gbps usd eur gbp chf inr yen
    euro euros
  # An address in one country may stand in a text of any language.
  street: street avenue road boulevard blvd
  street_before: rue rua calle avenida avda chemin piazza piazzale viale ul ulica rúa
  way_before: >
    avenue av boulevard bd allée impasse quai via vicolo corso largo strada carrera carretera camino paseo plaza
    travessa praça alameda estrada rodovia aleja jalan jl ronda pasaje trg c/
  way_after: strasse straße str weg platz allee gasse utca caddesi sokak marg nagar tér
  street_ending: strasse straße str gasse allee straat gracht plein dreef gatan vägen veien vegen stien
  way_ending: weg platz damm laan vej gade gata katu # ordinary words end so too
  flat: apt apto piso suite
  box: postbus postfach apartado po_box p.o._box

  # Names that so often stand for an illness, a test, a tool or a law that alone they identify no one.
  eponym: >
    achilles addison adson alexa allis alport alzheimer amsler angelman apgar apley asperger auer avogadro babinski
    balint bankart barr barre barrett barré barthel bartholin basedow bayes bazett bechterew behcet behçet beighton
    bence billroth blalock blumberg bochdalek boerhaave boltzmann bonferroni bosniak bouchard bowman braden breslow
    bricker broca broviac bruch brudzinski brugada budd buerger burkitt caroli castleman chaddock chagas charcot cheyne
    chiari churg chvostek clauss cockcroft colles conn coombs cormack cortana courvoisier cowden creutzfeldt crohn
    cronbach cushing danlos denonvilliers descemet digeorge dijkstra dirichlet doppler dressler duchenne dukes dupuytren
    ebstein ehlers ehrlich eisenmenger epley epstein erb erdheim euler ewing fabry fahrenheit fallot fanconi felty fermi
    fibonacci finkelstein fogarty foley fontan fothergill fourier fournier framingham freiberg friedreich fuhrman
    galeazzi gaucher gault gauss gehrig gerota giemsa gleason glisson goldmann golgi goodpasture gottron gowers gram
    graves grawitz grocott guillain hamiltonian hartmann hashimoto heberden heimlich heisenberg henle henoch hickman
    hilbert hippel hirschsprung hodgkin holter homan homans horner hounsfield huntington hürthle ishihara janeway
    jeghers jendrassik jenkins kafka kalman kaposi karnofsky kartagener kawasaki kayser kegel kehr kernig kienböck
    killip kirschner klatskin klinefelter kocher kolmogorov koplik korotkoff korsakoff krebs krukenberg kruskal kupffer
    kussmaul lachman lagrange langerhans langhans laplace lasegue lasègue lefort lehane leriche lesch lewy leydig
    lhermitte likert lindau lisfranc lorentz lowenstein lugol löffler mallampati mallory mantoux marfan markov masson
    mcburney mcmurray meckel menetrier meniere minkowski mirizzi mobitz mohs mondor monteggia morgagni munchausen
    ménière neelsen niemann nikolsky nissen noonan nyhan oddi oppenheim ortolani osgood osler paget pancoast
    papanicolaou parkinson peltier penrose perthes peutz peyer peyronie pfannenstiel phalen poisson pompe pott prader
    prinzmetal pugh purkinje quervain quincke rankin ranson raynaud redon reinke reiter rett retzius riedel riemann
    ringer rinne rokitansky romberg roux rovsing rumpel sachs schatzki scheuermann schirmer schlatter schlemm schober
    schrödinger schwann schönlein seldinger sertoli sheehan siri sjogren sjögren skene snellen spearman spurling stensen
    stokes sturge sudeck sézary takayasu tenckhoff tesla tinel tourette treitz trendelenburg trousseau uhthoff valsalva
    vater virchow waardenburg waldenström waldeyer wegener wenckebach wernicke westergren wharton whipple wilcoxon
    willebrand willi wilms wirsung wiskott yergason zenker ziehl zollinger
  assistant: alexa siri cortana # eponyms that are common given names too
  # People bear these names too, so they are eponyms only in these phrases.
  namesake: >
    ralph_lauren calvin_klein tommy_hilfiger michael_kors kate_spade louis_vuitton hugo_boss marc_jacobs steve_madden
    eddie_bauer jimmy_choo estee_lauder estée_lauder john_deere harley_davidson aston_martin alfa_romeo
    herman_miller ethan_allen russell_hobbs hamilton_beach tim_hortons papa_john trader_joe jack_daniel johnnie_walker
    betty_crocker earl_grey wells_fargo charles_schwab morgan_stanley goldman_sachs eli_lilly mercedes_benz
    lou_gehrig stevens_johnson kaplan_meier mann_whitney jackson_pratt swan_ganz reed_sternberg mallory_weiss
    wolff_parkinson_white charcot_marie_tooth child_pugh cheyne_stokes dr_pepper royal_mail mario_kart tay_sachs ann_arbor_stage ziehl_nielsen bence_jones
    arnold_chiari dandy_walker
    sturge_weber von_hippel_lindau creutzfeldt_jakob hunt_and_hess monte_carlo_method

labels:
  US_SSN: ssn
  NATIONAL_ID: aadhaar aadhar cpf cnpj dni nif curp pesel bsn nric personnummer hkid
  CREDIT_CARD: visa mastercard amex
  US_BANK_NUMBER: iban bban swift bic ifsc clabe
  MEDICAL_ID: mrn
  VEHICLE_ID: vin
  DEVICE_ID: serial imei imsi iccid meid udid
  PHONE_NUMBER: phone tel fax mobile whatsapp sms msisdn
  POSTAL_CODE: zip zipcode postcode plz cep
  DATE_TIME: dob
  SECRET: pin cvv cvc otp puk
  ID: id ids uid uuid guid userid ref
  HARMLESS: error errno exception status version v build release firmware commit sha checksum sku isbn ean icd ticket

fields:
  PERSON: surname firstname lastname fullname first_name last_name full_name
  ADDRESS: street address
  LOCATION: city
  USERNAME: username user_name
  SECRET: password passwd pwd

examples:
  brand: >
    samsung sony nike adidas ikea lego bosch siemens philips panasonic toshiba lenovo asus logitech nikon toyota honda
    nissan subaru audi volvo pepsi nestle starbucks walmart costco verizon comcast fedex garmin keurig kitchenaid
    whirlpool maytag dewalt makita gucci colgate gillette mastercard citibank geico aetna
  product: >
    iphone ipad macbook xbox playstation nintendo kindle android linux ubuntu firefox photoshop netflix spotify youtube
    facebook instagram twitter paypal skype gmail dropbox bluetooth roku thinkpad chromebook javascript mysql postgres
    hadoop nginx django salesforce powerpoint camry corolla prius minecraft pokemon
  place: >
    boston chicago seattle denver atlanta dallas toronto bristol paris marseille leipzig madrid oslo uppsala istanbul
    lagos nairobi mumbai karachi osaka manila brisbane auckland recife guadalajara

things:
  product: >
    tiktok venmo zelle klarna afterpay revolut monzo cashapp lyft doordash instacart grubhub deliveroo peloton airpods
    airtag fitbit oculus chatgpt openai copilot gemini figma canva trello docker kubernetes kubectl grafana terraform
    ansible databricks pytorch tensorflow okta datadog twilio coinbase ethereum temu shein wechat fortnite roblox xiaomi
    oneplus ryzen jira fivetran airflow zendesk shopify whatsapp
  drug: >
    ozempic wegovy mounjaro trulicity rybelsus jardiance farxiga forxiga invokana eliquis xarelto entresto brilinta
    keytruda opdivo dupixent skyrizi rinvoq cosentyx stelara otezla biktarvy paxlovid trelegy tresiba repatha
    lasix plavix lantus clexane voltaren augmentin tazobactam
  illness: >
    covid omicron mpox zika escherichia staphylococcus streptococcus enterococcus pseudomonas klebsiella proteus
    candida aspergillus mycobacterium clostridium helicobacter haemophilus neisseria legionella listeria brucella
    borrelia rickettsia bartonella coxiella leishmania toxoplasma pneumocystis cryptococcus enterobacter acinetobacter
    serratia nocardia actinomyces treponema plasmodium campylobacter

patterns:
  # The stems of international nonproprietary names.
  drug:
    - (?:mab|nib|flozin|gliptin|xaban|gatran|grelor|statin|sartan|pril|olol|dipin|azol|cil+in|m[yi]cin|oxacin|vir|parib)[eao]?$
    - (?:ciclib|lisib|gepant|triptan|setron|azepam|oxetin|lukast|afil|platin|taxel|barbital|tide|cycline|caine)[eao]?$
  # What follows the name of a drug or a product: a dose, a model or a version.
  specification:
    - '(?: Tbl\.)?[ -]{1,20}(?:(?:\d ?x ?)?\d[\d.,/]* ?(?i:mg|mcg|μg|ml|g|iu|IE|UI|GB|TB)\b|[\d/½]{1,3}-[\d/½]{1,3}-\d\b)'
    - ' [A-Z]{1,3}-?\d{1,4}\b| v?\d+\.\d(?![\d.]{4})|[®™]| (?:Pro|Max|Plus|Mini|Ultra|PRN|BID|TID|QID|QHS|PO|IV|XR|ER)\b'
  # A pack says what these are.
  technical: ['(?!)']
  past: ['(?!)']
  tells_of_self: ['(?!)']
  town_ending: ['(?!)']
  surname_ending: ['(?!)']
  chat_after_name: ['(?!)']
  only_before_person: ['(?!)']

# Presidio's classes, without their ending "Recognizer". A number of one country may stand in a text of any language.
recognizers:
  NATIONAL_ID: >
    AuAbn AuAcn AuTfn CaSin DeIdCard DePassport DeSocialSecurity DeTaxId DeTaxNumber DeVatId DeFuehrerschein EsNie
    EsNif EsPassport FiPersonalIdentityCode InAadhaar InGstin InPan InPassport InVoter ItDriverLicense ItFiscalCode
    ItIdentityCard ItPassport ItVatCode KrBrn KrDriverLicense KrFrn KrPassport KrRrn NgNin PhPassport PhTin PhUmid
    PlPesel SeOrganisationsnummer SePersonnummer SgFin SgUen ThTnin TrNationalId UkDrivingLicence UkNino UkPassport
    UsProviderTaxId ZaDriverLicense ZaIdNumber ZaIncomeTaxNumber ZaPassport ZaTrafficRegisterNumber ZaVatNumber
  MEDICAL_ID: AuMedicare DeBsnr DeHealthInsurance DeLanr MedicalLicense UsMbi UsNpi
  UK_NHS: Nhs
  US_BANK_NUMBER: AbaRouting
  VEHICLE_ID: DeKfz InVehicleRegistration NgVehicleRegistration TrLicensePlate UkVehicleRegistration ZaLicensePlate
