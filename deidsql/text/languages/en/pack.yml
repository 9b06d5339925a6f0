# English, and the guide to a pack. Every section adds to ../shared.yml, and a pack may leave out what it has no use for.
# Words stand apart by spaces, in lower case. An underscore joins the words of a phrase.

pipeline: en_core_web_lg # the smaller ones do not list their words by frequency, which lexicon.py needs
locales: en_US en_GB # Faker's
# headings_take_capitals: ordinary words have capitals in titles, so the pipeline's word alone makes no name.
# nouns_take_capitals: as in German.
# head_first: a label starts with its main word, as in "fecha de nacimiento".
# dotted_thousands: 1.250.000 is an amount.
# compounds: nouns are joined into one word, as in "Kundennummer".
traits: [headings_take_capitals]

months:
  [january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, september sep sept,
   october oct, november nov, december dec]
weekdays: [monday mon, tuesday tue tues, wednesday wed, thursday thu thurs, friday fri, saturday sat, sunday sun]

words:
  neighbour: sco # languages that CLD2 takes a sentence of this one for
  # The commonest words, by which a short text's language is told.
  function: >
    the and of to a in is that it for was on with as i you he she we they be at by this have from or not but are his her
    my your our their has had will would can could been were an if so do did does no yes me us them him what when who
    which there here please thanks about after before up out just all any some very too also than then now new how why
    am im its dont cant get got need want called said says sent over while where because into more most other such only
    each through between during without again still being
  # Small words, each role named after its English member.
  article: a an the my our your this
  the: the
  a: a an new
  my: my his her our their your
  and: and or
  in: in
  near: near outside around
  at: at
  to: to
  from: from
  of: of
  by: by
  with: with
  is: is was are be as to s
  auxiliary: is was has had will would # a subject stands before these
  modal: will may # verbs that are names too
  also_a_name: he she you so do an no her # in Chinese, Korean, Vietnamese or Hmong
  also_a_noun: '' # surnames that an article turns into a noun, where nouns take capitals
  it_is: its it_s # with one of `again` after the next word, that word is who speaks
  again: again here
  letter: a i u # words of one letter
  short_form: sen gov gen rep fr sgt capt lt col det pt attn # their full stop ends no sentence
  # Beside the months and weekdays.
  calendar: >
    feb apr aug sep sept oct nov dec mon tue tues wed thu thur thurs fri christmas xmas easter thanksgiving halloween
    ramadan diwali hanukkah passover mondays tuesdays wednesdays thursdays fridays saturdays sundays
  # Places of a state's size or more that Faker's lists spell otherwise, or leave out.
  region: >
    us u.s u.s. usa u.s.a u.s.a. america uk u.k u.k. britain great_britain england scotland wales northern_ireland
    united_states russia soviet_union ussr korea south_korea north_korea syria laos libya czechia slovakia holland uae emirates
    ivory_coast palestine kosovo burma eu europe africa asia oceania north_america south_america latin_america
    middle_east caribbean scandinavia earth atlantic pacific arctic mediterranean midwest emea apac

  # People. A name surely follows an honorific, and likely follows a title, a greeting, kin or another person.
  honorific: ms sgt
  title: >
    miss doctor professor dame madam rev reverend fr father sister pastor judge justice officer sergeant capt captain
    lt lieutenant col colonel det detective constable inspector nurse senator president mayor governor coach uncle aunt
    auntie grandma grandpa attorney baron baroness sen gov gen pope queen princess mullah ayatollah secretary minister
    chancellor admiral ambassador commissioner congressman congresswoman spokesman spokeswoman
  greeting: dear hi hello hey thanks thx regards sincerely cheers best faithfully truly welcome bye yours
  kin: >
    wife husband spouse mother mom mum dad son daughter brother cousin niece nephew grandson granddaughter grandmother
    grandfather girlfriend boyfriend fiance fiancee fiancé fiancée hubby stepson stepdaughter stepmother stepfather
    sons daughters brothers cousins
  person: >
    patient pt customer cust client caller guest member employee applicant candidate student tenant landlord borrower
    guarantor beneficiary insured claimant plaintiff defendant witness victim suspect physician provider attending
    surgeon resident agent rep representative manager supervisor technician tech driver courier owner holder cardholder
    policyholder buyer seller sender recipient contact author reporter assignee requester reviewer approver signature
    signatory attn cc bcc passenger user colleague coworker friend neighbor neighbour boss teacher lawyer counsel
    therapist pcp guardian kin partner child baby parent host speaker interviewer payee dtr rn carer caregiver nanny
    babysitter roommate flatmate housemate classmate teammate buddy pal bestie bro sis kid boy girl bf gf
    patients customers clients guests members employees applicants students tenants witnesses authors colleagues
    friends neighbors neighbours partners parents kids children twins named aka née im
  name_field: name names surname firstname lastname fullname forename fname lname nickname initials
  name_part: first last full given family middle maiden legal preferred my his her # these make "name" a person's
  # And these make it no person's.
  named_thing: >
    file product company business host domain server table column field brand drug medication item project app
    application bank plan device model service event job class function test database bucket org organization
    organisation store street city school hospital course policy package program team group queue metric study vendor
    procedure campaign report document task process feature
  header: by from to signed # with a colon, a name follows
  introduction: >
    i_am i_m this_is call_me ask_for known_as spoke_to spoke_with speak_to speak_with speaking_to speaking_with talk_to
    talked_to talked_with met_with assigned_to signed_by seen_by reviewed_by approved_by written_by dictated_by
    submitted_by prepared_by referred_by represented_by behalf_of care_of c_o checked_by verified_by entered_by
    handled_by received_by completed_by transcribed_by witnessed_by goes_by go_by calls_me interview_with married_to
    chat_with chatted_with shoutout_to
  # Said to someone, whose name may follow.
  wish: >
    congrats congratulations tysm thanx thnx rip goodnight thank_you love_you love_u miss_you miss_u happy_birthday
    happy_bday good_morning good_night good_luck well_done
  # Their object is a person.
  telling: ask asked tell told thank thanked ping pinged texted invite invited remind reminded dating married gave
  addressing: with to by from for call called email emailed meet met per its says said featuring # it may be one
  # Their subject is a person.
  action: >
    said says called calls asked asks told wants wanted reported wrote writes emailed phoned replied confirmed requested
    mentioned stated states complained declined agreed denies denied thinks spoke signed approved explained lives lived died
    presented presents visited who whom herself himself speaking tweeted believes argued testified texted messaged
    apologised apologized alleged insisted refused promised laughed cried smiled family
  # These say and confirm things too.
  body: >
    police support billing management security reception pharmacy lab sales shipping accounts finance legal staff
    insurance bank court council government company team office school radiology everyone someone nobody
  credential: md rn np dds esq sr lcsw # these follow a name
  post: md do rn np pa pt qc kc mp vp hr pm it # two capitals beside a name that are no initials
  # Nor are these, with or without full stops.
  abbreviation: >
    uae dc ny nyc am pm ad bc ie eg na po lp md do rn ba bs bsc ma mba jd bid tid qid prn dob aka usc cfr hr qa cs vp
    er ed gi gp ot pt np
  # A letter after one of these is a grade or a place in a list.
  lettered: >
    vitamin hepatitis hep type group plan class grade option part section appendix annex exhibit schedule figure table
    point size block building gate drive series model phase stage level category

  # Things that bear a name.
  namesake: >
    bell_palsy baker_cyst down_syndrome turner_syndrome wilson_disease gilbert_syndrome lynch_syndrome murphy_sign
    murphy_law moore_law wells_score wells_criteria glasgow_coma glasgow_score allen_test weber_test thomas_test
    thompson_test homan_sign cullen_sign hoffman_sign hoffmann_sign duke_criteria rome_criteria jones_criteria
    jones_fracture smith_fracture bishop_score tanner_stage morse_fall beck_depression hamilton_depression mcgill_pain
    morton_neuroma ludwig_angina lyme_disease pick_disease still_disease reye_syndrome williams_syndrome
    edwards_syndrome hunter_syndrome bowen_disease kimura_disease norton_scale bristol_stool ottawa_ankle fisher_exact
    student_t pearson_correlation newton_method newton_law ohm_law bruce_protocol fowler_position rocky_mountain_spotted
    west_nile pap_smear atkins_diet circle_of_willis allen_key allen_wrench phillips_screwdriver turing_test
    nobel_prize geneva_convention sarbanes_oxley dodd_frank cox_regression milan_criteria centor_criteria centor_score
    osborn_wave osborn_waves ada_guidelines mallory_bodies harris_score young_modulus taylor_series graham_steell
    austin_flint carpal_tunnel gilbert_disease hamilton_anxiety montreal_cognitive edinburgh_postnatal epworth_sleepiness
    berg_balance lewis_acid maslow_hierarchy occam_razor pareto_principle dunning_kruger ponzi_scheme roth_ira venn_diagram
    merkel_cell richter_scale bennett_fracture todd_paralysis tanner_staging cobb_angle salter_harris duke_score
    gantt_chart petri_dish bunsen_burner mason_jar caesar_salad murphy_bed morse_code
  # An eponym before one of these is surely no person.
  named_after: >
    sign law test score scale index stage tumor tumour ulcer fracture
    disorder procedure repair catheter cath tube drain monitor stain smear virus fever node nodes cell cells
    bodies murmur angina coma position incision shunt lactate formula equation principle effect method algorithm
    distribution transform coefficient diet risk questionnaire inventory protocol guidelines trial study act convention
    treaty prize award serology titer vaccine grade tendon ligament gland duct loop lesion block pattern waves fibers
    fibres respirations breathing splint cyst pouch capsule point
  # These never follow a mere person's name.
  only_named_after: >
    disease diseases syndrome syndromes palsy phenomenon triad theorem thyroiditis encephalopathy chorea dementia
    anemia ataxia aphasia dystrophy maneuver manoeuvre contracture neuroma diverticulum fundoplication lymphoma sarcoma
    reflex criteria classification esophagus oesophagus

  # Places. One of care may be named with nothing but ordinary words.
  care: >
    hospital hosp clinic infirmary hospice county medical_center medical_centre med_center health_center health_centre
    medical_group medical_associates
  site: >
    hospitals clinics center centre ctr healthcare health medical med general memorial institute pharmacy practice
    surgery home rehab sanatorium presbyterian methodist parish borough township village district school academy college
    university elementary airport station prison
  landscape: >
    city town beach springs falls park lake valley heights hills creek river island bay harbor point village district
    township prairie grove ridge rock hill vale junction
  premises: office branch store shop depot warehouse plant campus site facility location area region
  saint: mt mount ft fort
  ward: >
    cardiology oncology neurology dermatology pediatric outpatient inpatient pain sleep diabetes dental emergency urgent
    primary mental public occupational intensive physical
  stay: >
    seen treated admitted evaluated diagnosed transferred discharged hospitalized hospitalised operated presented
    visited referred followed examined lives live living lived resides residing resident born moved moving relocated
    based located grew raised native visit appointment surgery patient pt dr dialysis chemo labs scan therapy care
  home: live lives living lived reside resides residing born raised based works up
  travel: >
    flew flying fly flight drove driving travelled traveled travelling traveling trip greetings i_moved we_moved
    he_moved she_moved they_moved
  settlement: city town village hamlet borough suburb municipality parish district county
  compass: north south east west northern southern eastern western central
  town_prefix: lake mount east west north south
  town: nyc nola atl okc slc dfw la sf # short names

  # Addresses. `street` follows a name in any letter case; `way` needs capitals. So too `street_before` and `way_before`.
  street: st ave rd lane ln drive dr terrace parkway pkwy highway hwy ct
  way: >
    broadway intersection alley approach arcade bend bluff branch bridge brook bypass causeway center chase circle circus cliff close common
    commons corner corners course court courts cove creek crescent crest crossing dale drives esplanade estate estates
    expressway extension falls ferry field fields flat flats ford forest forge fork freeway garden gardens gate gateway
    glen green grove harbor haven heights hill hills hollow island isle junction key knoll lake lakes landing lock
    lodge loop mall manor meadow meadows mews mill mills mission motorway mount mountain orchard oval overpass parade
    park parks pass passage path pike pine pines place plain plains plaza point port prairie promenade quay ramp ranch
    rapids rest ridge rise river roads route row run shoal shore shores skyway spring springs spur square station
    stream streets summit trace track trail tunnel turnpike union vale valley via viaduct view village ville vista walk
    way ways well wells wharf wood wynd yard pl sq cir ter trl av str cres tce pde gdns grn cl hts expy fwy aly xing
  flat: apartment ste unit flat floor fl room rm bldg building box lot studio level block blk plot sector phase house_no h_no
  box: p_o_box p.o_box p._o._box post_box postbox post_office_box private_bag pmb
  # An address may follow, after "at" or "to".
  address: >
    address addr street residence live lives lived living resides residing located moved ship shipped shipping deliver
    delivered delivery mail mailed send sent corner intersection
  not_postal: memory base bind listen local to # before "address"

  # Numbers. A marker says that what follows is a name for something, and no amount.
  marker: number numbers no nos nbr identifier ending ends digits code
  filler: is was are s my the of in with last four as at on me us to it reads being new old # between label and value
  # Short values count after these even without a marker.
  specific: >
    cvn passcode zip zipcode postcode pincode ext extension pager badge plate plates acct npi license_plate
    licence_plate number_plate institution
  speaker: customer cust client user patient pt member driver employee staff student subject applicant # labels, and turns of a chat
  # What a field holds when it holds no value.
  status: >
    incorrect invalid wrong correct valid empty blank yes no weak strong long short reset set lost fine okay good bad
    right same different unknown secure safe case-sensitive mandatory optional required below attached here gone na
    pending redacted withheld hidden missing not_provided not_available not_set
  # A number before a measure is surely an amount, and before a count it may be one.
  measure: >
    milliseconds microseconds nanoseconds seconds secs sec mins hrs grams kilograms milligrams meters metres kilometers
    kilometres liters litres kilobytes megabytes gigabytes watts dollars cents pounds miles feet ft inches percent
    million billion pixels calories degrees tons
  count: >
    minutes min hours days weeks wks months years yrs times units items pieces rows records users customers patients
    views points steps tablets tabs doses requests words characters shares followers stars people cells files copies

  # Dates.
  ordinal: st nd rd th
  date_link: of day_of the
  range: and to &
  # A day and month with no year may follow.
  on_date: >
    on since until till date dated dob due born admitted discharged seen from by before after through thru starting appt
    appointment visit scheduled scheduled_for as_of for the
  birth: dob d.o.b born birth birthday born_on birthday_is dob_is
  version: ver section driver

  # Logins. Any value after `password` or `login` is one; after `secret` or `user` it must look the part.
  password: security_answer security_question secret_answer secret_question
  secret: temp_pass my_pass new_pass
  user: handle author owner assignee created_by modified_by updated_by logged logged_in signed signed_in password_for publickey_for

# What announces a number of each type. HARMLESS ones identify no one.
labels:
  US_SSN: ss social social_security
  US_ITIN: itin
  UK_NHS: nhs
  US_PASSPORT: passport passports
  US_DRIVER_LICENSE: license licence dl dln lic driver drivers
  NATIONAL_ID: >
    nino ni national_insurance national national_id tax tax_id taxpayer tin ein sin tfn utr vat pan nie fiscal identity
    id_card identity_card voter alien permit citizen idcard green_card emirates_id
  CREDIT_CARD: card cards cc ccn debit maestro credit_card last_four first_six
  US_BANK_NUMBER: bank bank_account routing aba rtn checking savings sort_code bsb transit institution
  ACCOUNT_NUMBER: >
    account accounts acct acc a_c policy member membership subscriber customer cust client loyalty insurance insurer ins
    plan group loan mortgage meter flyer beneficiary wallet loyalty_card
  MEDICAL_ID: >
    medical medical_record med_rec patient pt chart hospital encounter accession specimen npi dea medicare medicaid mbi
    hicn rx prescription health health_plan health_card emr ehr csn
  VEHICLE_ID: plate plates license_plate licence_plate number_plate vehicle reg rego registration chassis
  DEVICE_ID: sn s_n udi device sim asset mac service_tag
  PHONE_NUMBER: >
    phones telephone ph mob cell cellphone call called calling callback ring dial text pager landline contact reach
    reached hotline ext extension
  POSTAL_CODE: zip_code post_code postal postal_code pincode pin_code eircode
  ADDRESS: house_number building_number street_number
  DATE_TIME: birth birthdate birthday born
  SECRET: >
    cvn passcode security_code verification_code access_code auth_code door_code gate_code reset_code login_code
    time_code recovery_code backup_code fa_code alarm_code your_code
  ID: >
    identifier identification user employee emp staff badge student case docket claim file record application
    applications reference booking reservation confirmation tracking certificate cert session sessionid biometric inmate
    locker participant subject contract agreement applicant
  HARMLESS: >
    bp errors err fault exit ver patch revision rev model part item product catalog upc asin lot batch order orders invoice
    po rma issue bug pr flight train route port pid line row rows page total amount price cost balance sum qty quantity
    count size length duration elapsed latency offset score population revenue salary cpt ndc loinc snomed pmid article
    articles section rule law act decree directive regulation protocol chapter promo coupon discount

# The fields of a form or a record whose values are words.
fields:
  PERSON: >
    forename givenname middlename fname lname given_name given_names family_name middle_name maiden_name customer_name
    patient_name cardholder name_on_card name_on_account
  ADDRESS: street_name streetname addr address_line building house apartment apt flat suite residence road
  LOCATION: town village county suburb district hometown birthplace birth_place city_name hospital_name
  USERNAME: screen_name login_name gamertag handle
  SECRET: passphrase passcode pass security_answer

# The pipeline's vectors carry a sense over from these examples to every word that it knows.
examples:
  drug: >
    tylenol advil zyrtec claritin lipitor prozac zoloft xanax nexium lasix coumadin plavix humira lantus synthroid
    adderall vicodin lyrica metformin lisinopril warfarin amoxicillin prednisone gabapentin albuterol
  illness: >
    alzheimer parkinson crohn hodgkin asperger tourette raynaud lyme ebola salmonella chlamydia staphylococcus lymphoma
    tachycardia neuropathy fibromyalgia dyspnea edema doppler angiography colonoscopy
  goods: >
    chair table sofa shelf cabinet desk mattress lamp rug curtain blender kettle toaster oven fridge vacuum washer
    jacket jeans shirt dress shoes boots handbag backpack sunglasses perfume bottle mug headphones speaker charger
    printer router laptop camera drill mower bicycle stroller sedan tent
  people: >
    american british french german chinese japanese indian russian spanish italian mexican turkish polish swedish arabic
    hindi hispanic latino asian african european christian muslim jewish catholic buddhist
  place: >
    tucson omaha fresno tulsa akron spokane boise peoria scranton yonkers pasadena sarasota brooklyn hoboken calgary
    winnipeg leeds swindon croydon dundee cardiff munich zurich vienna seville lisbon naples turin warsaw krakow prague
    tampere izmir moscow kharkiv cairo durban pune dhaka shenzhen busan jakarta bogota

# Regular expressions, written as in ../shapes.yml. Those under a type's name are tried on every text that has a digit.
patterns:
  # How a word ends that is no name.
  technical: ['(?:tion|ment|ize|ized|ism|ity|ous|ical|[^ijkv]ic|ive|ible|itis|osis|emia|pathy|tomy|plasty|scopy|gram|graphy)s?$']
  past: ['ed$', '^(?:ran|went|came|took|gave|got|left|saw|met|fell|felt|knew|sent|paid|began|became|brought|kept)$']
  # These two tell Jordan or Georgia, the person, from the country.
  chat_after_name: [': (?i:(?:can|could|will|would|do|did|are|have) you|i|hi|hey|thanks)\b']
  only_before_person:
    - \b(?i:i|s?he|you|please) (?:gave|give|handed|hand|lent|lend|showed|explained) (?:it|them|(?:the|my|his|her|your) \w+(?:[ ]\w+)?) (?:back )?to $
    - \b(?i:thanks|thank you)\b[^.\n]{0,40} - $
  # What follows a person who speaks of themselves, as in "Holiday told the press that he was injured".
  tells_of_self:
    - >-
      [ ](?:said|says|told|tells|wrote|writes|stated|testified|insisted|denied|claimed|admitted|argued|refused|explained|thinks)\b[^.\n]{0,40}\b(?:s?he|his|her)\b
  house: ['\b(?:One|Two|Three|Four|Five|Ten|(?<=\b(?:at|to|is) )one)']
  other_house:
    - >-
      \b(?i:it'?s|(?:it|mine|ours|we|i|number|house|should|must) (?:is|are|am|be)(?: at)?|i'm(?: at)?|not|meant|instead
      of) (\d{1,4}[a-h]?)(?![\w%/:]|[.,]\d| (?!(?:not|and|but|instead|please)\b)\w)
  street:
    - '{{number}} (?:(?:{{any_name}} ){1,2}(?i:way|court|close|place|circle|crescent)(?=,|$| apt)|(?i:broadway)\b)'
    - \b(?:{{name}} ){1,3}(?:Street|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Parkway|Crescent|Terrace)\b(?<!Wall \w+)
    - '(?<=\b(?:corner|intersection) of )(?:(?:{{any_name}}|{{number}})\.? ){1,6}(?:and|&)(?: {{name}}){1,3}'
    - (?<=\b(?i:on|at|off) )(?!(?i:wall|main|same|that|this|one|which)\b){{any_name}} (?i:street|avenue|ave|blvd)\b
    - (?<=\b(?i:on|at|off) )(?:{{name}} ){1,2}(?:St|Ln|Ct|Drive)\b(?!\.? \p{Lu})
  AGE:
    - (?i)(?<![\w.$])({{old}})(?=[ -]?(?:(?:years?|yrs?|y)\.?[ -]?(?:old|young|of age)|y/?o[mf]?\b|y\.o\b|(?:th|st|nd|rd) birthday))
    - (?i)(?<![\w.$])({{old}})(?=[ -]?(?:years?|yrs?|y)? ?(?:male|female|man|woman)\b)
    - >-
      (?i)(?:\baged?|_age|\bturn(?:ed|s|ing)|\b(?:s?he|who|patient|pt|father|aunt|uncle|sister|<<kin>>|grand\w{1,8})(?:'s|,|(?-i:
      [A-Z][a-z]+)? (?:is|was))|\bi(?:'?m| am))(?: (?:of|is|was|now|nearly|almost|just))?["':=*|(
      ]{1,8}({{old}})(?![^\W_]|[%/]|[.,]\d| (?:days|weeks|months|minutes)\b)
    - (?:^|[(\n]|\b(?:[Aa]|[Pp]t|[Pp]atient|HPI:) )(9\d|10\d) ?[MF]\b(?! fever)
    - \b(?:his|her|their|my) (?:early |mid-?|late )?(90'?s|nineties)\b
    - \b[A-Z][a-z]{1,20}[."]? [A-Z][a-z]{1,20}(?:, (9\d|10\d),| \((9\d|10\d)\))

# Written as in ../finds.yml.
finds:
  - type: ADDRESS
    needs: '[dDeEyY] \d'
    pattern: \b(?i:county|state) (?i:road|route|highway) \d{1,4}\b
  - type: ADDRESS # of the US forces, or on a rural route
    needs: ' (?:[Bb][Oo][Xx]|[Aa][AaEePp]) \d'
    pattern: \b(?i:(?:psc|unit|rr|hc) \d{1,5},? box \d{1,5}|(?:us(?:s|ns|nv|cgc) \w{1,30},?\s{1,2})?[adf]po,? a[aep] \d{5})
  - type: ADDRESS # a corner
    needs: '\d(?i:st|nd|rd|th)'
    pattern: \b(?:at|on|near) (\d{1,3}(?:st|nd|rd|th) (?:and|&) (?:[A-Z][a-z]+|\d{1,3}(?:st|nd|rd|th))|[A-Z][a-z]+ (?:and|&) \d{1,3}(?:st|nd|rd|th))
  - type: PHONE_NUMBER
    needs: '1-8'
    pattern: \b1-8\d\d-(?=[\d-]{0,9}[A-Z])[A-Z0-9-]{7,11}\b
  - type: PHONE_NUMBER # an extension
    needs: '[xX] ?\d'
    pattern: (?<=\b(?:at|on) )[xX] ?\d-?\d{3,4}\b
  - type: VEHICLE_ID
    needs: '[A-Z] ?\d\d'
    pattern: \b(?!FY)[A-Z]{2}[0-267][0-9] [A-Z]{3}\b(?! [A-Z]{2})
  - type: DATE_TIME
    needs: ' (?:1[89]|20)\d\d'
    pattern: (?i)\b(?:christmas|new year'?s|thanksgiving|easter|halloween)(?:\ day|\ eve|\ sunday)?,? {{year}}
  - type: DATE_TIME
    needs: '/(?<=\d/)\d\d?(?![\w/])'
    pattern: (?i)\b(?:exp|expiry|expires|expiration)(?:\ date)?\W{1,3}({{month_number}}/\d\d)(?![\w/])
  - type: DATE_TIME # no noun follows, as one does in "on the 3rd floor"
    needs: '\d(?i:st|nd|rd|th)'
    pattern: >-
      (?i)\b(?:on|until|till|since|by|before|after|for|\w{3,6}day),? the ({{day}}(?:st|nd|rd|th))(?=[.,;!?)\n]|$|
      (?:of (?:this|last|next) month|at|but|so|when|because|i|we)\b)
