# Italian. ../en/pack.yml explains the sections.

# it_core_news_md forbids commercial use. This one has no vectors, so `everyday` and `things` are longer here.
pipeline: xx_ent_wiki_sm
locales: it_IT
traits: [head_first, dotted_thousands]

months:
  [gennaio gen, febbraio feb, marzo mar, aprile apr, maggio mag, giugno giu, luglio lug, agosto ago, settembre set sett,
   ottobre ott, novembre nov, dicembre dic]
weekdays: [lunedì, martedì, mercoledì, giovedì, venerdì, sabato, domenica]

words:
  neighbour: co
  function: >
    di e il la che è per un in a del non una con i le si da al della sono ha ho lo gli nel alla dei delle più ma come
    anche mi ci se io lei lui suo sua mio nella dal sul questo questa stato stata essere hanno era ed dell all
    buongiorno ciao grazie chiamo abito anni nome presso dopo molto altro altra tutto tutti loro senza sotto tra fra
    prima ancora quando dove perché fu viene può sia degli alle agli nei sulla dalla quale cui ne vorrei
  elision: l d c un all dall dell nell sull quest quell sant anch com dov cos
  article: il lo la gli le l un uno una questo questa mio mia nostro nostra del della al alla
  the: il lo la gli le l
  a: un uno una
  my: mio mia suo sua nostro nostra
  and: e ed o né
  in: a ad in
  near: vicino_a
  at: presso
  to: verso
  from: da
  of: di del della dei dell
  by: da dal dalla
  with: con
  is: è era sono e
  auxiliary: è era ha aveva fu sarà
  letter: a e è i o
  short_form: sig sigg dott avv ing geom rag arch on gent egr spett s
  calendar: natale pasqua ferragosto capodanno
  region: >
    europa america asia africa oceania stati_uniti regno_unito inghilterra scozia olanda russia corea lombardia piemonte
    veneto liguria toscana umbria lazio abruzzo molise campania puglia basilicata calabria sicilia sardegna friuli
    trentino emilia_romagna ticino atlantico pacifico mediterraneo
  # Ordinary words that often start a sentence, a line or a heading.
  everyday: >
    abbiamo accesso aggiornamento allegato allergie allego alvo ambulatorio amministrazione anamnesi andamento annullare
    appuntamento arrivo articolo assente assenza assicurazione assistenza assume attendo attesa attività avete avviso
    azienda banca bene bisogna bolletta bonifico buon buona buone camera cambio campionato carta causa centro certo
    chiamare chiamata chiamato chiedo chiede chiesa codice comune conclusioni conferma confermo consegna consiglia
    consiglio contattare conto controllo coppa corriere corte costo cuore cura data decorso decreto descrizione desidero
    devo diabete diagnosi dimesso dimessa dimissione direzione distinti documento dolore domanda domani durante ecco
    egregio entrambi errore esame esami esito età febbre ferie firma frattura garanzia gestione giornata governo guerra
    ieri importo indirizzo informazioni infine ingresso inoltre intervento inviare inviato invio italiano lavoro legge
    lettera luogo mancano materiale merce messaggio ministero modulo mondo motivo nato nata nazionale negozio nega
    nessun nessuna nota note numero obiettivo oggetto oggi operatore ordine orario pacco pagamento parlamento partito
    perché peso polizia posso potete potrebbe pratica prego prenotazione presente pressione prezzo problema prodotto
    progetto pronto prossimo provincia purtroppo qualità reclamo referto regione reparto repubblica resto richiesta
    richiesto ricevuto ricoverato ricoverata ricovero riferisce rimborso risposta risultato salute scrivo scuola scusi
    secondo segnalo senato serie servizio sesso sistema società soccorso spedito spedizione spero stamattina storia
    supporto telefono terapia tipo torace addome totale tribunale tuttavia ufficio unione urgente utente valore vedi
    verifica visita vorrei voglio italiani italiana francesi tedeschi inglesi americani europea nord sud internet

  honorific: sig sigg signor signora signorina dott dottor dottoressa ssa ra avv ing geom rag
  title: >
    signore dottore professor professore professoressa avvocato ingegnere architetto don padre suor fra giudice agente
    ispettore maresciallo capitano tenente colonnello generale presidente ministro sindaco senatore onorevole infermiere
    infermiera zio zia nonno nonna re regina papa conte duca principe vescovo cardinale
  greeting: ciao salve buongiorno buonasera gentile gentilissimo gentilissima egregio caro cara saluti cordiali distinti cordialmente grazie
  kin: >
    moglie marito madre mamma papà figlio figlia fratello sorella cugino cugina nipote fidanzato fidanzata compagno
    compagna suocero suocera cognato cognata genero nuora coniuge figli
  person: >
    paziente cliente utente titolare intestatario assicurato assistito dipendente richiedente studente inquilino
    testimone vittima imputato medico chirurgo responsabile tecnico direttore autista mittente destinatario contatto
    referente autore firmato firma vicino vicina amico amica collega tutore bambino bambina sottoscritto sottoscritta
    beneficiario
  name_field: nome nomi cognome nominativo soprannome
  name_part: mio suo
  header: da a per
  introduction: >
    mi_chiamo si_chiama sono parlato_con parlare_con visitato_da visitata_da firmato_da redatto_da a_nome_di
    intestato_a intestata_a da_parte_di sposato_con sposata_con
  telling: chiamare richiamare contattare avvisare ringrazio
  addressing: con da per secondo
  action: dice disse chiede chiese vuole scrive scrisse risponde conferma dichiara spiega afferma abita vive nacque morì riferisce
  particle: d dal dalla dei degli delle lo
  abbreviation: spa srl cf ac dc
  lettered: vitamina epatite tipo gruppo piano classe grado allegato figura tabella scala fase stadio livello serie

  named_after: >
    segno test prova scala indice classificazione criteri colorazione tecnica metodo manovra catetere tumore cellule
    legge teorema frattura cisti ghiandola posizione intervento virus riflesso
  only_named_after: malattia morbo sindrome linfoma sarcoma tiroidite paralisi distrofia manovra teorema

  care: ospedale clinica policlinico poliambulatorio casa_di_cura azienda_ospedaliera
  site: centro istituto fondazione università facoltà liceo scuola farmacia aeroporto stazione carcere quartiere
  premises: ufficio filiale negozio magazzino stabilimento sede
  saint: san santa santo sant monte
  ward: reparto servizio unità dipartimento cardiologia oncologia neurologia pediatria chirurgia medicina telefono email
  stay: ricoverato ricoverata trasferito trasferita operato operata visitato visitata abita risiede residente nato nata
  home: abito abita abitiamo vive vivo risiede residente domiciliato domiciliata nato nata nacque lavora
  travel: viaggio volo trasferito trasferita
  settlement: città paese comune frazione località quartiere provincia originario originaria
  compass: nord sud est ovest centrale

  street_before: vicolo piazzetta p.zza p.za v.le c.so lungomare lungotevere contrada
  way_before: borgo località loc frazione fraz salita calata traversa galleria
  flat: interno int scala sc piano palazzina edificio n no civico km
  floor: bis snc
  box: casella_postale
  address: indirizzo domicilio residenza abito abita residente domiciliato spedire consegnare consegna
  not_postal: posta elettronica

  marker: numero numeri no n nro codice cod identificativo
  link: di del della dell dello d la il
  filler: è e era sono mio mia suo sua un al allo in con nuovo nuova termina
  specific: cap cf targa matricola codice_fiscale nosologico
  speaker: cliente paziente utente
  status: sì no nessuno nessuna sconosciuto errata errato sbagliata corretta vuoto scaduta dimenticata
  measure: secondi grammi chili metri chilometri litri dollari lire centesimi milioni miliardi gradi
  count: minuti ore giorni settimane mesi anni volte unità persone pazienti clienti abitanti copie voti pezzi

  ordinal: o º °
  date_link: del di
  range: e al
  on_date: il dal al del data giorno entro
  birth: nato nata nascita nato_il nata_il
  version: versione

  password: parola_d'ordine
  secret: chiave
  login: nome_utente
  user: utente

labels:
  NATIONAL_ID: cf c_f codice_fiscale fiscale partita_iva iva identità passaporto patente documento permesso_soggiorno
  CREDIT_CARD: carta
  US_BANK_NUMBER: conto_corrente abi cab
  ACCOUNT_NUMBER: conto polizza cliente socio abbonato assicurato contratto utenza tessera pod pdr
  MEDICAL_ID: tessera_sanitaria cartella cartella_clinica nosologico paziente assistito ricovero ricetta sdo referto
  VEHICLE_ID: targa targato targata telaio
  DEVICE_ID: serie seriale dispositivo
  PHONE_NUMBER: telefono cellulare cell recapito chiamare chiamami richiamare contattare contatto interno
  POSTAL_CODE: cap c_a_p codice_postale
  DATE_TIME: nascita
  SECRET: codice_sicurezza codice_verifica codice_accesso
  ID: identificativo pratica protocollo prot riferimento rif prenotazione matricola utente sinistro fascicolo
  HARMLESS: >
    ordine fattura lotto modello articolo art prodotto versione errore importo totale prezzo saldo quantità pagina legge
    decreto volo treno linea popolazione

fields:
  PERSON: cognome nominativo nome_completo nome_paziente nome_cliente intestatario titolare
  ADDRESS: indirizzo domicilio residenza via
  LOCATION: città comune località provincia luogo_nascita
  USERNAME: nome_utente

things:
  drug: tachipirina aspirina brufen oki coumadin cardioaspirina eutirox paracetamolo ibuprofene insulina eparina cortisone
  brand: fiat enel eni tim vodafone poste amazon google apple microsoft inps rai trenitalia

patterns:
  dotted_date: ['{{day}}\. ?{{month_number}}\. ?\d\d']
  past: ['(?:ò|ava|eva|ì)$']
  technical: ['(?:zion[ei]|sion[ei]|mente|ment[oi]|ità|ism[oi]|ite|osi|emia|patia|tomia|scopia|grafia|logia|gramma|ic[oa]|ich[ei]|iv[oa]|bil[ei]|[aei]re|at[ae]|[ae]ndo(?:[lcv][aeio])?|[aei]r[lcvs][aeio]|iamo|[ae]nza|tura)$']
  postcode: ['(?:I-)?\d{5}']
  VEHICLE_ID: ['\b[A-Z]{2} ?\d{3} ?[A-Z]{2}\b']
  AGE:
    - (?i)(?<![\w.,])(?<!da )(?<!per )({{old}})(?= ?(?:anni(?! fa)|enne|aa\b))
    - (?i)\b(?:et[àa]|di anni|(?<=, )anni(?= \d))(?:\ di)?\W{1,4}({{old}})\b
