"""The Symbol font, in which Word stores Φ as F and ± as a private character."""

_CHARACTERS = {
    **dict(zip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip(b"abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip(b"\xa2\xa3\xa5\xae\xb0\xb1\xb2\xb3\xb4\xb7", "′≤∞→°±″≥×•", strict=True)),
    **dict(zip(b"\xb8\xb9\xbb\xc6\xd0\xd2\xd4\xd6\xd7\x5e", "÷≠≈∅∠®™√·⊥", strict=True)),
}
_PRIVATE = {0xF000 + code: code for code in range(0x20, 0x100)}


def from_symbol_font(text: str) -> str:
    return text.translate(_PRIVATE).translate(_CHARACTERS)
