"""Choosing a text's language, languages with no pack, and the packs themselves. The texts are model-written."""

import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

from deidsql import pipelines
from deidsql.errors import StartError
from deidsql.macros import scrub_edition as edition
from deidsql.project.records import TextSettings
from deidsql.text import pipeline
from deidsql.text.choose_language import choose
from deidsql.text.detect import Detector, detector
from deidsql.text.entities import ENTITIES
from deidsql.text.languages import pack as packs
from deidsql.text.languages.pack import LANGUAGES, pack
from deidsql.text.unwrap import unwrap
from tests.text.scrubbing import STOCK, scrub

ALL = tuple(pipeline.models(STOCK))
FOREIGN = {
    "pl": "Dzień dobry, nazywam się Jan Kowalski i mieszkam w Krakowie.",
    "sv": "Hej, jag heter Lars och jag har inte fått mitt paket ännu.",
    "tr": "Merhaba, siparişim hala gelmedi, lütfen beni arayın.",
    "ca": "Bon dia, em dic Jordi i visc a Girona des de fa molts anys amb la meva família.",
    "ru": "Здравствуйте, меня зовут Иван Петров, мой заказ не пришёл.",
    "el": "Γεια σας, με λένε Νίκο και η παραγγελία μου δεν ήρθε.",
    "ar": "مرحبا، اسمي أحمد ولم يصل طلبي حتى الآن",
    "hi": "नमस्ते, मेरा नाम राहुल है और मेरा ऑर्डर नहीं आया",
    "ko": "안녕하세요, 저는 김민수이고 주문한 상품이 아직 오지 않았습니다.",
    "zh": "你好，我叫王小明，我的订单还没有到。",
    "ja": "田中太郎と申します。注文した商品がまだ届きません。",
    "vi": "Xin chào, tôi tên là Nguyễn Văn An và đơn hàng chưa đến.",
    "id": "Halo, nama saya Budi dan pesanan saya belum sampai.",
}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "the parcel never came"),
        ("en", "Chiclana de la Frontera"),
        ("en", "https://example.com/de/la/casa"),
        ("en", ""),
        ("es", "El paciente acude por dolor"),
        ("es", "sudoración profusa, sialorrea, abundante secreción lacrimal, y dolor difuso de tipo cólico"),
        ("de", "Bitte Herrn Koch anrufen"),
        ("fr", "Merci de me rappeler"),
        ("pt", "O doente tem febre"),
        ("it", "Il pacco non è arrivato"),
        ("nl", "De roman van Harry Mulisch is in veel talen vertaald."),
    ],
)
def test_a_short_text_is_read_in_its_language(language, text):
    assert [stretch.language for stretch in choose(text, ALL) if not stretch.hinted] == [language]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CP: 50009", "CP: <POSTAL_CODE>"),
        ("geb. 5.7.54", "geb. <DATE_TIME>"),
        ("It was on the form that they sent, CP 50009", "It was on the form that they sent, CP <POSTAL_CODE>"),
        ("NHC 48213", "NHC <MEDICAL_ID>"),
        (
            "The customer wrote to us about it: Me llamo Rosa Flores y mi historia clínica es la 48213.",
            "The customer wrote to us about it: Me llamo <PERSON> y mi historia clínica es la <MEDICAL_ID>.",
        ),
        (
            "Forwarding this as it is. Die Rechnung für Herrn Koch ist falsch. Please ask Ana Ruiz to fix it.",
            "Forwarding this as it is. Die Rechnung für Herrn <PERSON> ist falsch. Please ask <PERSON> to fix it.",
        ),
    ],
)
def test_short_and_mixed_texts_are_read_in_each_language_that_they_show(text, expected):
    assert scrub(text) == expected


@pytest.mark.parametrize(("language", "text"), FOREIGN.items(), ids=FOREIGN)
def test_prose_in_a_language_with_no_pack_goes_whole(language, text):
    [reading] = detector(STOCK, "US").read([unwrap(text)])
    assert (scrub(text), reading.unread) == ("<TEXT>", language)


def test_a_foreign_sentence_does_not_take_the_rest_of_a_text_with_it():
    around = "We got this from the customer, and I do not know what it says or what we should do about it:"
    assert scrub(f"{around} {FOREIGN['pl']}") == f"{around} <TEXT>"


@pytest.mark.parametrize(
    "text",
    [
        "Иван Петров",
        "田中太郎",
        "Please call Иван Петров about the refund.",
        "Zażółć Gęślą-Jaźńska",
        "ERROR kubelet sync pod failed err eof",
        "drwxr-xr-x usr lib libssl libcrypto libz tmp var opt",
        "SKU-4471 qty 2 blk xl",
        "lorem ipsum dolor sit amet consectetur adipiscing elit",
        "Leuko 4,2/μl, Hb 15,9 g/dl, MCV 94 μm3",
        "control \x01\x1f\x85 \ufffe \U0003fffe characters",
    ],
)
def test_names_logs_and_codes_are_no_foreign_prose(text):
    assert "<TEXT>" not in scrub(text)


@pytest.mark.parametrize("text", ["Иван Петров", "田中太郎", "김민수입니다", "أحمد علي"])
def test_a_few_words_in_another_script_go_as_a_name(text):
    assert scrub(text) == "<PERSON>"


def test_under_the_waiver_only_what_is_found_goes():
    text = "連絡先はtaro@example.comです。電話は090-1234-5678までお願いします。"
    assert (
        scrub(text, other_languages="patterns") == "連絡先は<EMAIL_ADDRESS>です。電話は<PHONE_NUMBER>までお願いします。"
    )


def test_a_language_that_the_project_leaves_out_is_not_read():
    text = "Hola, me llamo Rosa Flores y no me llega el pedido."
    assert scrub(text, settings=TextSettings(languages=("en",))) == "<TEXT>"


def test_only_the_languages_that_are_met_are_loaded():
    reader = Detector(STOCK, "US")
    reader.find(["Il pacco di Marco Rossi non è arrivato."])
    assert list(reader._readers) == ["it"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_pack_is_whole_and_its_pipeline_allows_commercial_use(language):
    own = pack(language)
    pipelines.locate(own.pipeline, print)
    assert (len(own.months), len(own.weekdays)) == (12, 7)
    assert {*own.labels.values(), *own.fields.values(), *own.recognizers.values()} <= ENTITIES | {"HARMLESS"}
    assert pipelines.licence(own.pipeline) in ("MIT", "GNU GPL 3.0", "LGPL-LR", "CC BY-SA 4.0")


def test_a_pipeline_that_forbids_commercial_use_is_no_default(tmp_path, monkeypatch):
    folder = shutil.copytree(pipelines.locate("xx_ent_wiki_sm", print), tmp_path / "xx_ent_wiki_sm-3.8")
    meta = folder / "meta.json"
    meta.write_text(meta.read_text().replace('"MIT"', '"CC BY-NC-SA 3.0"'))
    monkeypatch.setenv("DEIDSQL_PIPELINES", str(tmp_path))
    with pytest.raises(StartError, match="forbids commercial use"):
        pipeline.load("xx_ent_wiki_sm", "it")
    assert pipeline.load(str(folder), "it").pipe_names == ["ner"]


def test_a_worker_that_cannot_get_a_pipeline_stops_with_the_fix(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DEIDSQL_PIPELINES", str(tmp_path / "file"))
    with pytest.raises(StartError, match=r"es_core_news_md(.|\n)*deidsql pipelines --to"):
        Detector(STOCK, "US").find(["Hola, me llamo Rosa Flores y no me llega el pedido."])


def test_an_eighth_language_needs_only_a_folder(tmp_path, monkeypatch):
    for shared in packs.FOLDER.glob("*.yml"):
        shutil.copy(shared, tmp_path)
    (tmp_path / "sv").mkdir()
    (tmp_path / "sv" / "pack.yml").write_text(
        "pipeline: xx_ent_wiki_sm\nlocales: sv_SE\nwords: {function: jag och har inte mitt är}\n"
        "labels: {ACCOUNT_NUMBER: kundnummer}\n",
        encoding="utf-8",
    )
    script = f"""
from pathlib import Path
from deidsql.text.languages import pack
pack.FOLDER, pack.LANGUAGES = Path({str(tmp_path)!r}), ("sv",)
from tests.text.scrubbing import TextSettings, scrub
print(scrub("Jag heter Lars Nyberg och mitt kundnummer är 48213.", settings=TextSettings("", "sv")))
"""
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True, check=True)
    assert done.stdout.decode() == "Jag heter <PERSON> och mitt kundnummer är <ACCOUNT_NUMBER>.\n"


@pytest.mark.parametrize("library", ["faker", "phonenumbers"])
def test_the_rule_version_follows_the_libraries_whose_lists_are_read(library, monkeypatch):
    before = edition.scrub_edition()
    monkeypatch.setattr(edition, "version", lambda name: "0" if name == library else version(name))
    assert edition.scrub_edition() != before


def test_the_rule_version_follows_the_packs(tmp_path, monkeypatch):
    before = edition.scrub_edition()
    monkeypatch.setattr(edition, "_FOLDER", shutil.copytree(edition._FOLDER, tmp_path / "text"))
    assert edition.scrub_edition() == before
    with open(tmp_path / "text/languages/de/pack.yml", "a", encoding="utf-8") as file:
        file.write("things: {drug: neumittel}\n")
    assert edition.scrub_edition() != before
