# Portuguese, of Portugal and of Brazil. ../en/pack.yml explains the sections.

pipeline: pt_core_news_md
locales: pt_BR pt_PT
traits: [head_first, dotted_thousands]

months:
  [janeiro jan, fevereiro fev, março mar, abril abr, maio mai, junho jun, julho jul, agosto ago, setembro set,
   outubro out, novembro nov, dezembro dez]
weekdays: [segunda-feira, terça-feira, quarta-feira, quinta-feira, sexta-feira, sábado, domingo]

words:
  neighbour: gl
  function: >
    de a o que e do da em um para é com não uma os no se na por mais as dos como mas foi ao ele das tem à seu sua ou ser
    quando muito há nos já está eu também só pelo pela até isso ela entre era depois sem mesmo aos seus quem nas me esse
    você essa meu minha são sou estou tenho olá obrigado obrigada moro anos nome outro outra qual esta este estes essas
    eram sido têm faz posso após sobre enquanto embora agora aqui bem nada cada assim ainda onde porque foram vai pelos
    num numa
  article: um uma uns umas este esta meu minha seu sua nosso nossa os as # "o" and "a" stand before people's names too
  the: os as
  a: um uma
  my: meu minha seu sua nosso nossa
  and: e ou nem
  in: em no na
  near: perto_de
  to: para
  from: desde
  of: de do da dos das
  by: por pelo pela
  with: com
  is: é era foi são
  auxiliary: é era foi tem tinha está vai
  letter: a à e é o
  short_form: sr sra srta dra d eng enf av exmo exma sta sto r
  calendar: natal páscoa carnaval
  region: >
    europa américa ásia áfrica oceania eua estados_unidos reino_unido inglaterra escócia holanda rússia coreia urss
    américa_latina algarve alentejo açores minho bahia ceará paraná pernambuco amazonas goiás maranhão minas_gerais
    paraíba piauí sergipe alagoas rondônia roraima tocantins amapá mato_grosso rio_grande_do_sul rio_grande_do_norte
    atlântico pacífico mediterrâneo

  honorific: sr sra srta dra dona dom senhor senhora exmo exma
  title: >
    seu doutor doutora professor professora eng engenheiro engenheira enf enfermeiro enfermeira padre frei juiz juíza agente
    delegado delegada inspetor sargento capitão tenente coronel general presidente ministro ministra prefeito prefeita
    governador governadora senador senadora deputado deputada vereador secretário tio tia avô avó advogado advogada rei
    rainha papa
  greeting: >
    olá oi caro cara prezado prezada querido querida cumprimentos atenciosamente obrigado obrigada abraço abraços beijos
    bom_dia boa_tarde boa_noite
  kin: >
    esposa esposo marido mulher mãe pai filho filha irmão irmã primo prima sobrinho sobrinha neto neta namorado namorada
    sogro sogra cunhado cunhada genro nora filhos filhas
  person: >
    paciente doente utente cliente usuário usuária utilizador titular segurado funcionário funcionária requerente aluno
    aluna inquilino testemunha vítima arguido réu médico médica cirurgião responsável técnico treinador gerente diretor
    director motorista remetente destinatário contato contacto autor autora assinado assinatura vizinho vizinha amigo
    amiga colega chefe cuidador menino menina bebê chamado chamada beneficiário jogador atacante ator atriz cantor
  name_field: nome nomes sobrenome apelido apelidos alcunha
  name_part: meu seu primeiro último
  header: de para por
  introduction: >
    me_chamo chamo_me se_chama chama_se sou_o sou_a aqui_é falei_com falar_com falou_com atendido_por atendida_por
    assinado_por em_nome_de casado_com casada_com
  addressing: com por para segundo diz disse afirma afirmou
  action: >
    disse diz ligou telefonou pediu pede perguntou quer escreveu respondeu confirmou solicitou comentou declarou afirmou
    afirma explicou acrescentou assinou mora morou vive nasceu morreu faleceu refere relata
  suffix: júnior filho neto sobrinho
  abbreviation: sp rj mg rs ac dc
  lettered: vitamina hepatite tipo grupo plano classe grau anexo figura tabela bloco fase nível série

  named_after: >
    sinal prova teste escala índice classificação critérios coloração técnica método manobra sonda cateter tumor células
    lei teorema fratura cisto quisto glândula posição cirurgia vírus reflexo
  only_named_after: doença síndrome síndroma linfoma sarcoma tireoidite tiroidite paralisia distrofia manobra teorema

  care: hospital clínica maternidade policlínica centro_de_saúde centro_hospitalar santa_casa
  site: centro instituto fundação universidade faculdade colégio escola farmácia aeroporto estação prisão bairro
  premises: escritório agência loja armazém fábrica sede
  saint: são santa santo sta sto
  ward: serviço unidade departamento urgência cardiologia oncologia neurologia pediatria cirurgia medicina telefone email
  stay: internado internada atendido atendida transferido transferida operado operada mora reside residente nascido nascida natural
  home: mora moro moramos morava vive vivo reside resido residente nascido nascida nasceu trabalha
  travel: viagem viajou voo mudou mudei
  settlement: cidade vila aldeia localidade município concelho freguesia bairro distrito natural
  compass: norte sul leste este oeste central
  town_prefix: vila porto são

  street_before: travessa trav praceta rodovia
  way_before: r al pç pca tv estr rod beco calçada viela ladeira urbanização quadra bairro quinta condomínio
  flat: apartamento ap andar bloco bl casa sala lote lt quadra qd conjunto cj loja km no num número porta fração
  floor: esquerdo esq esqo direito dto dir frente frt fundos térreo r/c rc cave s/n
  box: caixa_postal
  address: endereço morada residência mora moro reside residente enviar entregar entrega

  marker: número numero números no nro n código identificador
  link: de do da dos das
  filler: é era são o a meu minha seu sua um em com novo nova final terminado
  specific: cep cpf rg nif niss sns cns crm matrícula placa código_postal prontuário
  speaker: cliente paciente utente usuário utilizador
  status: sim não nenhum nenhuma desconhecido incorreta incorreto errada correta vazio pendente expirada
  measure: segundos gramas quilos metros quilómetros quilômetros litros dólares reais contos escudos milhões mil graus
  count: minutos horas dias semanas meses anos vezes unidades pessoas pacientes clientes habitantes casos votos

  ordinal: o º °
  date_link: de
  range: e a
  on_date: em dia desde até data de
  birth: nascido nascida nascimento nasc dn nascido_em nascida_em nascido_a nascida_a
  version: versão

  password: senha palavra-passe palavra_passe
  secret: chave
  login: nome_de_usuário nome_de_utilizador
  user: usuário utilizador

labels:
  NATIONAL_ID: >
    rg bi cc cartão_cidadão bilhete_identidade identidade passaporte contribuinte nipc niss segurança_social pis pasep
    nis cnh ctps carta_condução título_eleitor
  CREDIT_CARD: cartão
  US_BANK_NUMBER: nib agência conta_corrente conta_bancária pix
  ACCOUNT_NUMBER: conta apólice cliente sócio assinante segurado beneficiário contrato carteirinha convênio
  MEDICAL_ID: utente sns cns sus prontuário processo_clínico paciente episódio atendimento crm cédula receita
  VEHICLE_ID: matrícula placa chassi renavam
  DEVICE_ID: série dispositivo
  PHONE_NUMBER: telefone fone telemóvel tlm telef tlf celular cel ligar ligue contato contacto ramal
  POSTAL_CODE: cp código_postal
  DATE_TIME: nascimento
  SECRET: código_segurança código_verificação código_acesso
  ID: identificador identificação processo protocolo referência reserva funcionário usuário sinistro registo registro
  HARMLESS: >
    pedido encomenda fatura factura nota_fiscal lote modelo artigo produto versão erro valor total preço saldo
    quantidade página lei decreto voo linha população

fields:
  PERSON: nome_completo sobrenome apelido nome_paciente nome_cliente nome_mãe nome_pai titular
  ADDRESS: endereço morada rua logradouro residência
  LOCATION: localidade cidade município concelho freguesia bairro naturalidade local_nascimento
  USERNAME: nome_usuário nome_utilizador
  SECRET: senha palavra_passe

examples:
  drug: paracetamol ibuprofeno omeprazol amoxicilina metformina dipirona prednisona heparina insulina diazepam aspirina
  illness: >
    alzheimer parkinson crohn hodgkin salmonella linfoma taquicardia neuropatia fibromialgia dispneia edema doppler
    ecografia colonoscopia hemograma creatinina carcinoma biópsia
  people: português brasileiro francês alemão inglês americano chinês europeu católico muçulmano judeu
  place: >
    lisboa coimbra braga aveiro setúbal évora viseu sintra cascais curitiba campinas manaus goiânia niterói londrina
    sorocaba florianópolis maceió luanda maputo londres

patterns:
  dotted_date: ['{{day}}\. ?{{month_number}}\. ?\d\d']
  past: ['(?:ou|eu|iu|ava)$']
  technical: ['(?:ção|ções|são|mente|mento|idade|ismo|ite|ose|emia|patia|tomia|plastia|scopia|grafia|logia|grama|ic[oa]|iv[oa]|vel|ar|ad[oa]|id[oa]|ndo)s?$']
  postcode: ['\d{4}-\d{3}', '\d\d\.?\d{3}-\d{3}']
  POSTAL_CODE: ['(?<![\w.-])\d\d\.?\d{3}-\d{3}\b(?!-)']
  NATIONAL_ID: ['\b\d{2,3}\.\d{3}\.\d{3}(?:/\d{4})?-[\dXx]{1,2}\b', '\b\d{8} ?\d ?[A-Z]{2}\d\b']
  VEHICLE_ID: ['\b[A-Z]{3}\d[A-Z]\d\d\b', '\b(?=[\d-]{0,6}[A-Z]{2})(?:(?:[A-Z]{2}|\d\d)-){2}(?:[A-Z]{2}|\d\d)\b']
  AGE:
    - (?i)(?<![\w.,])(?<!há )(?<!durante )({{old}})(?= ?anos)
    - (?i)\b(?:idade|completou)(?:\ de)?\W{1,4}({{old}})\b
