# French. ../en/pack.yml explains the sections.

pipeline: fr_core_news_md
locales: fr_FR fr_CA fr_CH fr_BE
traits: [head_first, dotted_thousands]

months:
  [janvier janv, février févr fév, mars, avril avr, mai, juin, juillet juil, août, septembre sept, octobre oct,
   novembre nov, décembre déc]
weekdays: [lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche]

words:
  neighbour: oc
  function: >
    de la le et les des en un du une que est pour qui dans a à par plus pas au sur ne se ce il sont avec son sa ses ou
    mais comme on nous vous je elle ils aux cette été être ont mon ma mes votre notre suis ai était très chez depuis
    bonjour merci appelle habite ans nom qu autre autres ces tout tous leur leurs sans sous entre après avant aussi bien
    encore alors lors dont où fait peut avoir avez sera fut lui moi même si quand donc
  elision: l d j m n s t c qu jusqu lorsqu puisqu # an apostrophe joins these to the next word
  article: le la les l un une ce cet cette mon ma notre votre du au
  the: le la les l
  a: un une
  my: mon ma mes son sa ses notre votre leur
  and: et ou ni
  in: à en dans
  near: près_de
  to: vers
  from: depuis
  of: de du des d
  by: par
  with: avec
  is: est était sont
  auxiliary: est était a avait fut sera
  letter: a à y
  short_form: m mm mme mlle me pr ste av bd
  calendar: noël pâques toussaint
  region: >
    europe amérique asie afrique océanie états-unis états_unis royaume_uni grande_bretagne pays_bas angleterre écosse
    hollande russie corée urss bretagne normandie bourgogne alsace aquitaine occitanie provence corse auvergne picardie
    wallonie flandre ontario californie atlantique pacifique méditerranée

  honorific: mmes mademoiselle pr docteur
  title: >
    maître professeur professeure docteure père frère sœur abbé juge agent inspecteur sergent capitaine lieutenant
    colonel général maréchal amiral président présidente ministre maire sénateur député députée infirmier infirmière
    oncle tante roi reine prince princesse duc duchesse comte comtesse baron marquis empereur pape évêque cardinal
  greeting: bonjour bonsoir salut cher chère cordialement merci amicalement salutations bises coucou
  kin: >
    épouse époux mari femme mère maman papa fils fille cousin cousine neveu nièce compagnon compagne conjoint conjointe
    copain copine gendre veuve
  person: >
    patient patiente client cliente utilisateur titulaire assuré assurée salarié salariée employé demandeur élève
    étudiant locataire témoin victime prévenu médecin chirurgien responsable technicien conseiller conseillère directeur
    directrice chauffeur livreur expéditeur destinataire contact auteur signé signature voisin voisine ami amie collègue
    tuteur enfant bébé nommé nommée prénommé prénommée dénommé née bénéficiaire
  name_field: nom noms prénom prénoms surnom patronyme
  name_part: mon son votre
  header: de à pour par
  introduction: >
    m_appelle s_appelle je_suis ici parlé_à parlé_avec parler_à vu_par vue_par suivi_par suivie_par signé_par rédigé_par
    adressé_par réalisé_par écrit_par au_nom_de de_la_part_de marié_à mariée_à
  telling: appeler rappeler contacter prévenir remercier demandez
  addressing: avec par pour chez selon
  action: dit déclare explique affirme demande souhaite veut écrit répond confirme signe habite vit naît meurt épouse
  particle: d des
  abbreviation: jc av apr cp bp rh
  lettered: vitamine hépatite type groupe plan classe grade annexe figure tableau bâtiment phase stade niveau série

  named_after: >
    signe test épreuve échelle score indice classification critères coloration technique méthode manœuvre sonde tumeur
    cellules loi théorème fracture kyste glande position opération virus réflexe
  only_named_after: maladie syndrome lymphome sarcome thyroïdite paralysie dystrophie manœuvre théorème

  care: hôpital clinique polyclinique hospice ehpad chu chr centre_hospitalier
  site: centre institut fondation université faculté collège lycée école pharmacie aéroport gare prison quartier
  premises: bureau agence magasin entrepôt usine site
  saint: sainte ste mont
  ward: service unité département urgences cardiologie oncologie neurologie pédiatrie chirurgie médecine téléphone email
  stay: hospitalisé hospitalisée admis admise transféré transférée opéré opérée suivi suivie habite réside né née
  home: habite habitons habitant vit vis réside résidant demeurant domicilié domiciliée né née travaille
  travel: voyage vol déménagé
  settlement: ville village commune hameau quartier canton arrondissement originaire
  compass: nord sud est ouest central

  street_before: boulevard impasse ruelle faubourg lieu-dit
  way_before: place pl route rte cours passage square voie sentier chaussée esplanade promenade résidence cité montée rang bvd
  flat: appartement appt app bâtiment bât étage escalier esc porte bureau boîte bte lot no bp cs cedex
  floor: bis ter rdc cedex
  box: bp b.p. boîte_postale case_postale
  address: adresse domicile habite réside demeurant domicilié domiciliée envoyer livrer livraison
  not_postal: électronique courriel

  marker: numéro numero numéros no n code identifiant
  link: de du des d la le l
  filler: est était sont mon ma son sa votre un au en avec nouveau nouvelle moi terminant par
  specific: cp nir ipp rpps immatriculation plaque code_postal matricule
  speaker: client cliente patient patiente utilisateur
  status: oui non aucun aucune inconnu inconnue incorrect invalide correct vide expiré oublié
  measure: secondes grammes kilos mètres kilomètres litres dollars francs centimes millions milliards degrés hectares
  count: minutes heures jours semaines mois ans années fois unités personnes patients clients habitants exemplaires voix

  ordinal: er e ème
  range: et au
  on_date: le du au depuis date
  birth: né née naissance ddn né_le née_le

  password: mot_de_passe mdp
  secret: clé
  login: nom_d'utilisateur identifiant pseudo
  user: utilisateur

labels:
  NATIONAL_ID: >
    nir insee sécurité_sociale sécu ss nas avs registre_national passeport cni identité permis fiscal siret siren
    titre_séjour carte_vitale
  CREDIT_CARD: carte cb
  US_BANK_NUMBER: rib compte_bancaire
  ACCOUNT_NUMBER: compte police client cliente adhérent abonné assuré allocataire contrat mutuelle sociétaire
  MEDICAL_ID: ipp nip nda ins patient patiente séjour dossier_médical rpps adeli finess ramq ordonnance
  VEHICLE_ID: immatriculation immatriculé immatriculée plaque châssis
  DEVICE_ID: série appareil
  PHONE_NUMBER: téléphone tél portable fixe gsm appeler appelez rappeler rappelez joindre joignable contact poste
  POSTAL_CODE: cp code_postal
  DATE_TIME: naissance
  SECRET: cryptogramme digicode code_secret code_sécurité code_vérification code_accès code_confidentiel
  ID: identifiant dossier référence réf réservation matricule badge utilisateur sinistre suivi
  HARMLESS: >
    commande facture lot modèle article produit erreur montant total prix solde quantité page loi décret vol train ligne
    population

fields:
  PERSON: prénom prénoms nom_famille nom_naissance nom_usage nom_complet nom_patient nom_client titulaire
  ADDRESS: adresse domicile rue
  LOCATION: ville commune localité lieu_naissance
  USERNAME: nom_utilisateur pseudo
  SECRET: mot_passe mdp

examples:
  drug: paracétamol ibuprofène doliprane amoxicilline metformine levothyrox cortisone héparine insuline aspirine morphine
  illness: >
    alzheimer parkinson crohn hodgkin salmonelle lymphome tachycardie neuropathie fibromyalgie dyspnée œdème doppler
    échographie coloscopie créatinine carcinome biopsie
  people: >
    français allemands anglais américains chinois européens italiens espagnols russes romains britanniques juifs belges
    japonais grecs arabes
  place: >
    lyon toulouse nantes bordeaux lille rennes grenoble dijon angers limoges quimper mulhouse roubaix annecy lausanne
    genève liège namur montréal dakar londres

patterns:
  dotted_date: ['{{day}}\. ?{{month_number}}\. ?\d\d']
  past: ['(?:ait|ut|it)$']
  technical: ['(?:tion|sion|ment|ité|isme|iste|ite|ose|émie|pathie|tomie|plastie|scopie|graphie|logie|gramme|ique|ive|able|ible|ée|aient|euse)s?$']
  postcode: ['(?:F-)?\d\d ?\d{3}', '(?:CH-|B-|L-)?(?!1[0-9]{3}|20[0-3]\d)\d{4}']
  NATIONAL_ID:
    - \b[12][ .]?\d\d[ .]?[01]\d[ .]?(?:\d\d|2[AB])[ .]?\d{3}[ .]?\d{3}(?:[ ./]{0,3}\d\d)?\b
    - \b756\.\d{4}\.\d{4}\.\d\d\b
    - \b\d\d\.\d\d\.\d\d-\d{3}\.\d\d\b
  VEHICLE_ID: ['\b[A-Z]{2}[ -]\d{3}[ -][A-Z]{2}\b']
  AGE:
    - (?i)(?<![\w.,])(?<!il y a )(?<!depuis )(?<!pendant )({{old}})(?= ?ans\b)
    - (?i)\b[âa]ge\W{1,4}({{old}})\b
