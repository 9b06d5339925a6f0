"""The words that columns are named with, beyond those of `project.classes`."""

from deidsql.text.examples import word_set
from deidsql.text.plain import fold

_MEANINGS = {
    "name": "name first last middle given family forename surname nickname alias initial fname lname maiden",
    "phone": "phone telephone cell landline whatsapp",
    "email": "mail",
    "url": "link avatar photo linkedin referrer",
    "secret": "passphrase passcode credential otp salt",
    "national_id": "cpf dni nif nie bsn pesel aadhaar curp personnummer npi",
    "account": "bban wallet",
    "id": "id uid key pk fk ref reference identifier serial imei mac cookie username login handle plate hash udi",
    "address": "address street road apartment apt house",
    "location": "location locality municipality district neighborhood neighbourhood suburb village borough hometown"
    " coordinate coords geo geohash place tract fips",
    "date": "date dt ts datetime timestamp time created updated modified deleted start stop end since until expiry"
    " dod death",
    "birth_date": "birth",
    "quasi": "prefix suffix salutation honorific job profession employer employment workclass company role position"
    " department speciality specialty degree school language citizenship region ethnic veteran married height children",
    "sensitive": "diagnosis diagnoses dx icd disease illness symptom allergy allergen reaction severity medication drug"
    " prescription procedure treatment therapy vaccine immunization disability pregnant pregnancy hiv smoker smoking"
    " blood bmi glucose cholesterol dose dosage wage earning debt orientation political party union criminal"
    " offence offense conviction grade gpa",
    "text": "note comment remark memo review transcript content subject narrative bio complaint summary detail",
    "description": "description desc reason",
    "person": "customer client patient user member employee person people owner subscriber student staff contact"
    " author agent manager doctor physician provider guardian parent spouse buyer seller sender recipient"
    " applicant guest passenger donor holder cardholder assignee rep account tenant teacher nurse visitor",
    "thing": "product item sku track album genre playlist order invoice ticket payment transaction shipment store shop"
    " brand category plan event campaign course project warehouse organization organisation payer supplier vendor"
    " film movie book page file device subscription appointment policy",
    "health": "clinical medical health healthcare hospital encounter admission observation lab vital careplan imaging"
    " modality bodysite",
    "money": "amount amt price cost total subtotal fee tax vat discount revenue profit margin charge freight refund"
    " sale spend expense balance coverage outstanding paid tip budget",
    "measure": "quantity qty count cnt rate ratio percent pct avg average sum duration size length width volume stock"
    " rating star distance byte millisecond second minute hour day week month utilization usage frequency rank",
    "result": "value result score measurement reading weight",
    "category": "status stage priority currency unit uom channel method mode tier segment system platform version"
    " color colour source browser",
    "kind": "type category class kind level group",
    "code": "code",
    "flag": "flag active enabled verified valid indicator",
}
MEANINGS = {word: meaning for meaning, words in _MEANINGS.items() for word in words.split()}
# Words that change nothing of what a name means.
FILLERS = word_set("""
    number num no nr of the a line raw src utc local home work primary secondary billing shipping full current new old
    by to at on is has per base post postal zip card social security usd eur gbp
""")

# The commonest headers of other languages.
_ABROAD = {
    "first name": "vorname prenom voornaam imie fornamn fornavn etunimi имя",
    "last name": "nachname familienname apellido apellidos sobrenome cognome achternaam nazwisko efternamn etternavn"
    " sukunimi soyad фамилия",
    "name": "nom nombre nome naam namn navn nimi фио 姓名 氏名 名前",
    "address": "adresse anschrift strasse rue direccion domicilio calle endereco morada rua indirizzo adres straat"
    " ulica adress osoite адрес 地址 住所",
    "city": "stadt ort wohnort ville commune ciudad localidad cidade citta comune woonplaats plaats miasto kaupunki"
    " sehir город 城市 市区町村",
    "postcode": "plz postleitzahl codepostal codigopostal cep kodpocztowy postnummer postinumero индекс 邮编 郵便番号",
    "phone": "telefon telefono telefone telefoon handy movil celular cellulare puhelin телефон 电话 手机 電話番号",
    "email": "courriel correo почта 邮箱",
    "birth date": "geburtsdatum geburtstag naissance nacimiento nascimento nascita geboortedatum urodzenia рождения"
    " 出生日期 生年月日",
    "date": "datum fecha дата 日期 日付",
    "age": "alter edad idade leeftijd wiek возраст 年龄 年齢",
    "gender": "geschlecht sexe sexo genero sesso geslacht plec пол 性别 性別",
    "country": "land pays pais paese kraj страна 国家",
    "salary": "gehalt salaire salario sueldo stipendio зарплата",
    "note": "notiz bemerkung kommentar commentaire comentario commento observaciones opmerking комментарий 备注",
    "customer": "kunde kunden cliente klant klient",
    "amount": "betrag preis montant prix importe precio preco prezzo bedrag prijs kwota cena",
    "quantity": "menge anzahl quantite cantidad quantidade aantal",
    "number": "nummer numero",
}
ENGLISH = {fold(word): english for english, words in _ABROAD.items() for word in words.split()}
