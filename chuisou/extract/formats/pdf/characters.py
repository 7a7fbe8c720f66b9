"""The characters that a PDF's author typed, where its fonts report others."""

import re
import unicodedata

# A font draws 车 and the radical ⻋ with one glyph, and many PDF writers name it by the lower code
# point. Unicode normalization covers the Kangxi Radicals, but hardly their Supplement.
_RADICALS = (
    "⺁厂 ⺇几 ⺈刀 ⺉刂 ⺊卜 ⺌小 ⺍小 ⺎兀 ⺏尣 ⺐尢 ⺒巳 ⺓幺 ⺔彑 ⺕彐 ⺖忄 ⺘扌 ⺙攵 ⺛旡 "
    "⺜日 ⺝月 ⺞歺 ⺠民 ⺡氵 ⺢氺 ⺣灬 ⺤爫 ⺦丬 ⺧牛 ⺨犭 ⺩王 ⺪疋 ⺫罒 ⺬示 ⺭礻 ⺮竹 ⺯糹 "
    "⺰纟 ⺱罓 ⺲罒 ⺶羊 ⺹耂 ⺺肀 ⺻聿 ⺼肉 ⺽臼 ⺾艹 ⺿艹 ⻀艹 ⻁虎 ⻂衤 ⻃覀 ⻄西 ⻅见 ⻆角 "
    "⻈讠 ⻉贝 ⻊足 ⻋车 ⻌辶 ⻍辶 ⻎辶 ⻏阝 ⻐钅 ⻑長 ⻒镸 ⻓长 ⻔门 ⻖阝 ⻗雨 ⻘青 ⻙韦 ⻚页 "
    "⻛风 ⻜飞 ⻝食 ⻟飠 ⻠饣 ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫斉 ⻬齐 ⻭歯 ⻮齿 "
    "⻯竜 ⻰龙 ⻱龜 ⻲亀 ⼾户 ⾭青 "
)
# Word sets these in Symbol and Wingdings, whose codes arrive in the Private Use Area.
_SYMBOLS = {0x44: "Δ", 0x46: "Φ", 0x57: "Ω", 0x66: "φ", 0x6D: "μ", 0xA3: "≤", 0xB0: "°"}
_SYMBOLS |= {0xB1: "±", 0xB3: "≥", 0xB4: "×"} | dict.fromkeys(b"\x6c\x6e\x75\xa7\xb7\xd8\xfc", "•")
_COMPATIBLE = *range(0x2E80, 0x2FD6), *range(0xF900, 0xFB07)  # Up to the Latin ligatures.
_TYPED = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in _COMPATIBLE},
    **{ord(pair[0]): pair[1] for pair in _RADICALS.split()},
    **{0xF000 + code: sign for code, sign in _SYMBOLS.items()},
    # PDFium reports a hyphen at the end of a line as U+0002.
    **dict.fromkeys((0x02, 0xAD, 0x2010, 0x2011), "-"),
}
_SURROGATE = re.compile("[\ud800-\udfff]")

_RAISED = str.maketrans("0123456789+-−()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[\d+\-−()n]+")


def as_typed(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.translate(_TYPED)


def is_wide(character: str) -> bool:
    """Whether it is of a script that is written without spaces."""
    return "\u2e80" <= character <= "\u9fff" or "\uff01" <= character <= "\uff60"


def scripts(before: str, raised: str, lowered: str) -> str:
    """Superscript and subscript text, to follow `before`: 10⁶, H₂O or Φ25(+0.02/0)."""
    if raised and lowered:
        return f"({raised}/{lowered})"
    if _EXPONENT.fullmatch(raised):
        return raised.translate(_RAISED)
    if lowered.isdecimal():
        return lowered.translate(_LOWERED)
    script = raised or lowered
    return f"({script})" if before[-1].isdecimal() and re.search(r"\d", script) else script
