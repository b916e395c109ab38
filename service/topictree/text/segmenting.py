"""Puts spaces between the words of scripts that are written without them."""

import re
from importlib import metadata
from itertools import pairwise

from topictree.text.characters import Characters
from topictree.text.errors import CutUnavailableError
from topictree.text.folding import edit_other_scripts
from topictree.v1.stored_cut_pb2 import Cut

try:
    from icu4py.breakers import WordBreaker
except ImportError:
    HAS_ICU = False
else:
    HAS_ICU = True

# ICU has a dictionary or a model for each of these, and one may change without the others.
_SAMPLES = (
    "我们昨天在网上购买的打印机到现在还没有发货请尽快退款否则我会向消费者协会投诉中华人民共和国",
    "昨日注文したプリンターがまだ届かないのでクレジットカードへの返金をお願いします東京都庁",
    "ฉันสั่งซื้อเครื่องพิมพ์เมื่อวานนี้แต่ยังไม่ได้รับสินค้ากรุณาคืนเงินเข้าบัตรเครดิต",
    "ຂ້ອຍສັ່ງຊື້ສິນຄ້າແລ້ວແຕ່ຍັງບໍ່ໄດ້ຮັບກະລຸນາຄືນເງິນ",
    "ខ្ញុំបានទិញទំនិញប៉ុន្តែមិនទាន់បានទទួលសូមសងប្រាក់វិញ",
    "ကျွန်တော်ပစ္စည်းမှာထားပေမယ့်မရောက်သေးဘူးငွေပြန်အမ်းပေးပါ",
)
_BLOCK = 0x80  # Thai, Lao, Khmer and Myanmar each have a block of this many code points.
_FIRST_CJK = 0x2E80


def pin_icu(cut: Cut) -> None:
    """Notes in the cut how the ICU that is installed behaves, if there is one."""
    if HAS_ICU:
        cut.icu = True
        cut.icu_samples.extend(map(_cut_by_icu, _SAMPLES))
        cut.icu_version = metadata.version("icu4py")


class Segmenter:
    """Cuts Chinese, Japanese, Thai and the like into words with ICU, or else into pairs."""

    def __init__(self, cut: Cut, characters: Characters) -> None:
        self._characters = characters
        self._uses_icu = cut.icu
        self._icu_release = f"icu4py=={cut.icu_version}" if cut.icu_version else "icu4py"
        self._changed_scripts = {
            _script_of(sample[0])
            for sample in cut.icu_samples
            if HAS_ICU and _cut_by_icu(sample.replace(" ", "")) != sample
        }
        self.is_impaired = self._uses_icu and (not HAS_ICU or bool(self._changed_scripts))

    def __call__(self, text: str) -> str:
        return text if text.isascii() else edit_other_scripts(text, self._segment)

    def check(self, text: str) -> None:
        """Raises CutUnavailableError if this text cannot be cut as the earlier ones were."""
        scripts = {_script_of(run[0]) for run in self._characters.unspaced_run.findall(text)}
        if scripts & self._changed_scripts if HAS_ICU else scripts:
            cause = "the installed release cuts it otherwise" if HAS_ICU else "it is not installed"
            raise CutUnavailableError(
                f"this collection cuts Chinese, Japanese and Thai text with ICU, and {cause}: "
                f"run pip install {self._icu_release}, or learn the documents again in a new "
                "collection"
            )

    def hint(self, text: str) -> str:
        """Advice for the user if this text would be cut better with ICU, and otherwise ""."""
        if self._uses_icu or text.isascii() or not self._characters.unspaced_run.search(text):
            return ""
        install = "" if HAS_ICU else 'run pip install ".[icu]" in the clone of topictree and '
        return (
            "Chinese, Japanese and Thai text is being cut into pairs of characters. For real "
            f"words, {install}start a new collection."
        )

    def _segment(self, part: str) -> str:
        return self._characters.unspaced_run.sub(self._spaced, part)

    def _spaced(self, run: re.Match[str]) -> str:
        return f" {_cut_by_icu(run[0]) if self._uses_icu else self._cut_into_pairs(run[0])} "

    def _cut_into_pairs(self, run: str) -> str:
        """Pairs alone are too rare to group short texts by, and a Han character has a meaning."""
        letters = self._characters.letter_with_marks.findall(run)
        pairs = [first + second for first, second in pairwise(letters)]
        han = self._characters.han.findall(run)
        return " ".join([*pairs, *han]) if pairs else run


def _cut_by_icu(run: str) -> str:
    return " ".join(WordBreaker(run, "und"))


def _script_of(character: str) -> int:
    return min(ord(character), _FIRST_CJK) // _BLOCK
