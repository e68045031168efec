"""What the letters of symbol fonts look like."""

_SYMBOL = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\"$'@\\^-£¥¬\xad®¯°±²³´µ¶·¸¹º»ÅÆÎÖåò",
        "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ∀∃∋≅∴⊥−≤∞←↑→↓°±″≥×∝∂•÷≠≡≈⊕∅∈√∑∫",
        strict=True,
    )
)
_WINGDINGS = dict(zip("üûþý¨oqp§lnØvJLàè\x9f", "✓✗☑☒☐☐☐☐▪●■➢❖☺☹→→•", strict=True))
_WINGDINGS_2 = dict(zip("PORSTQ£", "✓✗☑☒☒☒☐", strict=True))
_PRIVATE = 0xF000


def as_shown(text: str, font: str) -> str:
    """A sign that is not known here becomes a private character, which equals only itself."""
    name = font.lower().replace(" ", "").rpartition("+")[2]
    if name in ("symbol", "symbolmt"):
        return "".join(_SYMBOL.get(own, own) for own in map(_plain, text))
    if not name.startswith(("wingdings", "webdings")):
        return text
    known = {"wingdings": _WINGDINGS, "wingdings2": _WINGDINGS_2}.get(name.split("-")[0], {})
    return "".join(
        known.get(own, chr(_PRIVATE + ord(own)) if 32 < ord(own) < 256 else own)
        for own in map(_plain, text)
    )


def _plain(letter: str) -> str:
    return chr(ord(letter) - _PRIVATE) if 0 <= ord(letter) - _PRIVATE < 256 else letter
