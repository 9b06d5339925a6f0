# Spanish. ../en/pack.yml explains the sections.

pipeline: es_core_news_md
locales: es_ES es_MX es_AR es_CO
traits: [head_first, dotted_thousands]

months:
  [enero ene, febrero feb, marzo mar, abril abr, mayo may, junio jun, julio jul, agosto ago,
   septiembre setiembre sep sept, octubre oct, noviembre nov, diciembre dic]
weekdays: [lunes, martes, miércoles, jueves, viernes, sábado, domingo]

words:
  neighbour: gl oc
  function: >
    de la que el en y a los se del las un por con no una su para es al lo como más pero sus le o este sí porque esta
    entre cuando muy sin sobre también me hasta hay donde quien desde todo nos durante ni ese eso mi tu yo ella él soy
    estoy está están fue era ha he han tiene tengo hola gracias usted puede quiero llamo vivo años fecha nombre otro
    otra otros cual unos unas estos estas esa eran sido tienen hace puedo día tras ante según mientras aunque ahora aquí
    bien nada mucho cada así
  article: el la los las un una unos unas este esta mi su nuestro nuestra del al
  the: el la los las
  a: un una
  my: mi mis tu su sus nuestro nuestra
  and: y e o u ni
  in: en
  near: cerca_de
  to: a hacia al
  from: desde
  of: de del
  by: por
  with: con
  is: es era fue son sea
  auxiliary: es era fue ha había tiene está
  letter: a y e o u
  short_form: sr sra srta sres dra d dña da lic ing avda av ctra sta sto ma fco pza
  calendar: navidad pascua semana_santa
  region: >
    españa europa américa asia áfrica oceanía latinoamérica sudamérica norteamérica centroamérica estados_unidos eeuu
    reino_unido inglaterra escocia gales holanda rusia corea andalucía aragón asturias baleares canarias cantabria
    castilla cataluña extremadura galicia navarra euskadi país_vasco la_rioja mediterráneo atlántico pacífico caribe

  honorific: sr sra srta sres dra dres dña doña don señorita
  title: >
    doctor doctora profesor profesora lic licenciado licenciada ing ingeniero ingeniera padre fray sor juez jueza agente
    inspector inspectora sargento capitán teniente coronel general presidente presidenta ministro ministra alcalde
    alcaldesa senador senadora diputado diputada enfermero enfermera tío tía abuelo abuela abogado abogada rey reina
  greeting: >
    hola estimado estimada querido querida saludos atentamente cordialmente gracias saludo abrazo besos buenos_días
    buenas_tardes buenas_noches
  kin: >
    esposa esposo marido mujer madre mamá papá hijo hija hermano hermana primo prima sobrino sobrina nieto nieta novio
    novia suegro suegra cuñado cuñada yerno nuera pareja hijos hijas
  person: >
    paciente cliente clienta usuario usuaria titular asegurado asegurada empleado empleada solicitante alumno alumna
    inquilino testigo víctima acusado acusada demandante médico médica facultativo cirujano responsable técnico gerente
    conductor repartidor remitente destinatario contacto autor autora firmado firma fdo vecino vecina amigo amiga
    compañero compañera jefe jefa tutor tutora cuidador cuidadora niño niña bebé llamado llamada beneficiario
  name_field: nombre nombres apellido apellidos apodo
  name_part: mi su primer segundo
  header: de para por
  introduction: >
    me_llamo se_llama soy habla hablé_con hablar_con habló_con atendido_por atendida_por firmado_por remitido_por
    revisado_por realizado_por a_nombre_de de_parte_de pregunte_por preguntar_por casado_con casada_con
  telling: dile dígale avisar_a llamar_a llamé_a pregunta_a gracias_a
  addressing: con a por para según
  action: >
    dijo dice llamó llama pidió pide preguntó quiere escribió respondió confirmó solicitó solicita comentó declaró
    afirmó explicó aseguró añadió señaló firmó vive vivió nació murió falleció acude acudió refiere quien
  post: md
  abbreviation: ee uu sl cp dc ac rr hh vo
  lettered: vitamina hepatitis tipo grupo plan clase grado anexo figura tabla bloque fase estadio nivel proteína

  named_after: >
    signo prueba test escala índice clasificación criterios tinción técnica método maniobra sonda catéter tumor células
    cuerpos ley teorema estadio grado fractura quiste divertículo cápsula glándula conducto fascia ligamento membrana
    espacio saco ángulo asa posición incisión operación intervención drenaje aguja agujas solución virus reflejo
    fenómeno tríada úlcera nódulo nódulos anillo línea área triángulo tricrómico cirugía procedimiento reacción
  only_named_after: >
    enfermedad síndrome linfoma sarcoma tiroiditis parálisis corea distrofia anemia encefalopatía gangrena púrpura
    granulomatosis arteritis maniobra tinción teorema divertículo escala clasificación criterios sonda catéter fascia cápsula tricrómico

  care: hospital clínica sanatorio ambulatorio policlínica residencia centro_de_salud complejo_hospitalario
  site: >
    centro instituto fundación universidad facultad colegio escuela farmacia aeropuerto estación prisión universitario
    hospitalario clínico barrio
  premises: oficina sucursal tienda almacén planta sede
  saint: san santa santo sta sto virgen
  ward: >
    servicio unidad departamento sección área urgencias cardiología oncología neurología urología pediatría cirugía
    medicina dirección correo teléfono email
  stay: >
    ingresado ingresada ingresó atendido atendida trasladado trasladada derivado derivada remitido remitida operado
    operada vive reside residente nacido nacida natural procedente
  home: vive vivo vivimos vivía reside resido residente nacido nacida nació domiciliado domiciliada trabaja
  travel: viaje viajó vuelo mudó mudé
  settlement: ciudad pueblo localidad municipio aldea barrio provincia comarca pedanía natural vecino vecina
  compass: norte sur este oeste central
  town_prefix: puerto villa

  street_before: c/ avd avenida avinguda carrer ctra crta pza plza passeig urbanización urb glorieta travesía bulevar rambla
  way: s_n # "s/n" ends an address that has no number
  way_before: >
    c cl cll po pso pje pº plaça vía gran_vía cuesta callejón polígono pol barrio colonia col cra kr diagonal
    transversal calzada prolongación privada cerrada autovía edificio residencial lugar parque campus costanilla blvr
  flat: >
    planta puerta pta portal escalera esc bloque blq bl departamento depto dpto oficina of local casa interior int
    manzana mz lote km kilómetro no num número parcela nave torre edificio
  floor: >
    bajo bajos ático entresuelo entlo principal pral izquierda izq izqda izda iz derecha der dcha drcha dch centro bis
    duplicado s/n sn primero segundo tercero cuarto quinto sexto
  box: apartado_de_correos apartado_postal apdo casilla
  address: dirección domicilio vive vivo reside domiciliado domiciliada enviar envío entregar entrega mudado
  not_postal: correo electrónico electrónica

  marker: número numero números no nro núm n código clave identificador
  link: de del la el los las
  filler: es era son mi su un al en con nuevo nueva terminada termina acabada
  specific: cp nhc nass nuss cip cipa dni nie nif matrícula código_postal colegiado col episodio
  speaker: cliente paciente usuario empleado
  status: sí no ninguno ninguna desconocido desconocida incorrecta incorrecto correcta vacío pendiente caducada no_consta
  measure: >
    segundos gramos kilos metros kilómetros litros dólares pesos céntimos millones grados por_ciento u gr mm3 mcl
    copias leucocitos plaquetas hematíes ufc
  count: minutos horas días semanas meses años veces unidades personas pacientes clientes usuarios habitantes casos células

  ordinal: o º ° ro ero
  date_link: de del del_año
  range: y al a
  on_date: el del al desde hasta día fecha
  birth: nacido nacida nacimiento nac fn nacido_el nacida_el
  version: versión

  password: contraseña clave_de_acceso
  secret: clave
  login: nombre_de_usuario
  user: usuario usuaria

labels:
  NATIONAL_ID: >
    nie cif rfc rut run cuit cuil cédula documento pasaporte identidad seguridad_social nass nuss naf nss ss afiliación
    carné carnet licencia permiso
  CREDIT_CARD: tarjeta
  US_BANK_NUMBER: cuenta_bancaria cuenta_corriente ccc cbu
  ACCOUNT_NUMBER: cuenta póliza cliente socio abonado asegurado aseguramiento contrato préstamo cups
  MEDICAL_ID: >
    nhc hc historia historia_clínica historial cip cipa sip tis tsi nuhsa tarjeta_sanitaria paciente episodio colegiado
    colegiada col ncol receta
  VEHICLE_ID: matrícula placa patente bastidor
  DEVICE_ID: serie dispositivo
  PHONE_NUMBER: teléfono teléfonos tfno tlf tlfno telf tfn tf móvil celular cel llamar llame llámame llámeme contacto extensión ext
  POSTAL_CODE: cp c_p código_postal
  DATE_TIME: nacimiento
  SECRET: código_seguridad código_verificación código_acceso
  ID: identificador identificación expediente referencia reserva localizador empleado usuario siniestro caso registro
  HARMLESS: >
    pedido factura albarán lote modelo artículo producto versión importe total precio saldo cantidad página ley decreto
    vuelo puerto línea población leucocitos plaquetas hematíes

fields:
  PERSON: nombre_completo apellido apellidos primer_apellido segundo_apellido nombre_paciente nombre_cliente titular
  ADDRESS: domicilio dirección calle
  LOCATION: localidad ciudad municipio población provincia pueblo lugar_nacimiento
  USERNAME: nombre_usuario
  SECRET: contraseña

examples:
  drug: >
    paracetamol ibuprofeno omeprazol amoxicilina metformina enalapril prednisona heparina insulina diazepam nolotil
    sintrom aspirina furosemida
  illness: >
    alzheimer parkinson crohn hodgkin salmonella linfoma taquicardia neuropatía fibromialgia disnea edema doppler
    ecografía colonoscopia hemograma creatinina carcinoma biopsia
  people: español francés alemán inglés americano chino mexicano europeo católico musulmán judío
  place: >
    sevilla zaragoza málaga bilbao valladolid vigo gijón alicante getafe móstoles badalona albacete logroño huelva
    cáceres monterrey puebla medellín cali arequipa valparaíso maracaibo londres

patterns:
  dotted_date: ['{{day}}\. ?{{month_number}}\. ?\d\d']
  past: ['(?:ó|aba|ía)$']
  technical: ['(?:ci[oó]n|ciones|si[oó]n|mente|miento|idad|ismo|itis|osis|emia|pat[ií]a|tom[ií]a|plastia|scopia|graf[ií]a|log[ií]a|grama|[oó]gic[oa]|ic[oa]|iv[oa]|ble|oma|asa|cito|ar|ad[oa]|id[oa]|ndo)s?$']
  postcode: ['(?:E-?)?[0-5]\d\.?\d{3}', '[A-Z]\d{4}[A-Z]{3}']
  street: ['\b{{name}}(?: {{links}}{{name}}){0,4},? (?i:s/n)o?\b']
  VEHICLE_ID: ['\b\d{4}[ -]?[BCDFGHJ-NPRSTV-Z]{3}\b(?<!MHZ|GHZ|KHZ|RPM|MCG)']
  NATIONAL_ID: ['\b\d{1,2}\.\d{3}\.\d{3}(?:-[\dA-Za-z]|[A-Z])\b', '\b\d\d[ /-]\d{8}[ /-]\d\d\b']
  AGE:
    - (?i)(?<![\w.,])(?<!hace )(?<!durante )({{old}})(?= ?(?:años|anos|a\.))
    - (?i)\b(?:edad|cumpli[oó]|cumple)(?:\ de)?\W{1,4}({{old}})\b
