import hashlib
import zlib

import pytest
import stopwordsiso

from topictree.text import Tokenizer, english, stop_lists
from topictree.text.characters import characters
from topictree.text.cut import new_cut
from topictree_core import unpack_bag


def words(text, language, **options):
    return " ".join(unpack_bag(Tokenizer(language, **options).bags([text])[0]))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "Hola, el estado de mi cuenta de empleo y trabajo", "estado cuenta empleo trabajo"),
        ("pt", "Não consigo mais o sistema, obrigado", "consigo sistema"),
        ("fr", "Qu'en est-il de cette étiquette de retour ?", "étiquette retour"),
        ("ru", "Где мои деньги за её работу?", "деньги работу"),
        ("de", "Seit Tagen geht die Uhr nicht mehr", "tagen geht uhr"),
        ("cs", "To je email a článek", "email článek"),
        ("ms", "Kereta dan bank yang mahal", "kereta bank mahal"),
        ("en, DE", "The Drucker and das Papier", "drucker papier"),
    ],
)
def test_stop_lists_take_function_words_and_leave_subjects(language, text, expected):
    assert words(text, language) == expected


def test_every_language_has_a_list():
    for code in stopwordsiso.langs():
        assert len(stop_lists.function_words(code)) > 20


def test_the_english_list_is_still_that_of_the_first_release():
    # Its collections have no copy until their next ingest. Amend it in list_amendments.py.
    listed = " ".join(sorted(english.STOP_WORDS)).encode()
    assert hashlib.sha256(listed).hexdigest()[:16] == "e63f4537aabf1450"


@pytest.mark.parametrize(
    ("language", "spellings", "word"),
    [
        ("tr", "kapı KAPI Kapı'yı", "kapı"),
        ("tr", "açılmıyor AÇILMIYOR", "açılmıyor"),
        ("tr", "İZMİR izmir I\u0307zmir İzmir'de", "izmir"),
        ("en,tr", "kırık KIRIK", "kirik"),
        ("en,tr", "INVOICE invoice", "invoice"),
        ("el", "παραγγελία ΠΑΡΑΓΓΕΛΙΑ", "παραγγελια"),
        ("ru", "счёт СЧЕТ сче\u0301т", "счет"),
        ("ru", "йогурт ЙОГУРТ", "йогурт"),
        ("ar", "إلغاء الغاء إِلْغَاء الغـــاء", "الغاء"),
        ("fa", "کیف كيف", "کیف"),
        ("he", "סֵפֶר ספר", "ספר"),
        ("ro", "poştă poștă", "poștă"),
        ("ko", "배송이 배송은 배송을 배송에서는 배송으로 배송", "배송"),
        ("ko", "결제가 결제를 결제는 결제와 결제로", "결제"),
        ("ko", "환불을 환불이 환불로", "환불"),
        ("ko", "전문가 전문가가 전문가들은", "전문가"),
        ("ko", "속도 속도가", "속도"),
        ("ko", "iPhone을 iphone 그러나", "iphone"),
    ],
)
def test_each_script_is_folded_as_it_needs(language, spellings, word):
    assert words(spellings, language) == word


def test_a_korean_stop_word_goes_with_any_particle():
    assert words("배송이 환불을 배송은", "ko", stop_words=["배송"]) == "환불"


def test_each_text_gets_the_stemmer_of_its_language():
    assert words("the printers are running", "en,de", stem=True) == "printer run"
    assert words("die Rechnungen und Kinder", "en,de", stem=True) == "rechnung kind"


def test_a_character_that_the_collection_did_not_know_stays_out_of_its_words():
    cut = new_cut("en", stem=False)
    kinds = bytearray(characters(cut.character_kinds).kinds)
    kinds[ord("ｂ")] = kinds[ord("ж")] = 0
    cut.character_kinds = zlib.compress(kinds)
    assert words("taxｂ feeж", "en") == "taxb feeж"
    assert words("taxｂ feeж", "en", cut=cut) == "tax fee"


@pytest.mark.parametrize("table", [b"junk", zlib.compress(b"\xff" * 0x34000)], ids=["junk", "all"])
def test_a_damaged_table_of_characters_is_refused(table):
    cut = new_cut("en", stem=False)
    cut.character_kinds = table
    with pytest.raises(ValueError, match="damaged"):
        Tokenizer(cut=cut)


@pytest.mark.parametrize(
    ("language", "texts", "advice"),
    [
        ("en", ["No puedo entrar en mi cuenta desde ayer"], "--language en,es"),
        ("de", ["I cannot print from any of the laptops"], "--language de,en"),
        ("en", ["打印机坏了请退款"], "--language en,zh"),
        ("en", ["Я не могу войти, что мне делать"] + ["paper jam"] * 3, "--language en,ru"),
        ("en", ["Я не могу войти, что мне делать"] + ["paper jam"] * 20, None),
        ("en", ["die cast model car", "Los Angeles to Las Vegas"], None),
        ("zh", ["打印机坏了请退款"], None),
        ("none", ["No puedo entrar en mi cuenta desde ayer"], None),
    ],
)
def test_a_hint_comes_only_when_the_language_is_plainly_another(language, texts, advice):
    hints = Tokenizer(language).hints(texts)
    assert [advice in hint for hint in hints] == [True] if advice else not hints
