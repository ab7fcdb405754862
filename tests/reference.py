"""The default term rules again, in plain Python over whole texts, to hold the scanner to.

Entities and `<br>` are left out: the tests of markup compare with the same text written without them.
"""

import unicodedata

import regex

UNSPACED = r"[[\p{L}〇]&&[\p{Han}\p{scx=Hira}\p{scx=Kana}\p{Bopomofo}\p{Yi}\p{lb=SA}]--[\u02bc\u0e33\u0eb3]]"
MARK = r"[[\p{M}\u0e33\u0eb3]--\u20e3]"
LETTER = rf"[\p{{L}}--{UNSPACED}--{MARK}--\p{{ExtPict}}]"
PART = rf"[{LETTER}{MARK}\d_]"
NAME = rf"\d*(?:[{LETTER}_]{PART}*|{UNSPACED}[{UNSPACED}{PART}]*)"
PICTURE = r"[\p{ExtPict}--[©®™]]\p{Emoji_Modifier}?[\U000e0020-\U000e007f]*"
IN_URL = rf"[{PART}/=\-'.,@#*:+%!?;$&~]"
URL_GROUP = rf"\({IN_URL}*\)|[/=]{UNSPACED}[{UNSPACED}{MARK}]*"
URL_REST = rf"(?:{URL_GROUP}|{IN_URL})*(?:{URL_GROUP}|[{PART}/=\-])"
PATTERNS = {
    "emoji": rf"{PICTURE}(?:\u200d{PICTURE})*|\p{{RI}}{{1,2}}|[\d#*]\u20e3|\p{{Emoji_Modifier}}",
    "numbers": r"\d+(?:[.,]\d+)*",
    "word": rf"(?:{PART}|(?<=\d)[.,]\d|(?<={LETTER}{MARK}*)['\u200c\u200d\u05f3\u05f4]{LETTER})+",
    "urls": rf"(?i:(?:https?|ftp)://|www\.){URL_REST}",
    "email": rf"{PART}[{PART}.+%\-]*@(?:[{LETTER}{MARK}\d\-]+\.)+{LETTER}[{LETTER}{MARK}]+",
    "mentions": "@" + NAME,
    "hashtag": "#" + NAME,
    "character": rf"{UNSPACED}(?:[\u1039\u17d2]{UNSPACED}|{MARK})*",
    "end": r"[\p{STerm}.:;…；：؛]",
    "punctuation": r"[\p{P}\p{S}\p{No}\p{Nl}]",
    "blank line": r"\n[ \t\v\f\r]*\n|\r[ \t\v\f]*\r|\u2029",
    "nothing": r"(?s:.)",
}
ALNUM = rf"[{LETTER}{MARK}\d]"
IN_WORD = rf"(?:{ALNUM}|(?<=\d)[.,]\d|(?<={LETTER}{MARK}*)['\u200c\u200d\u05f3\u05f4]{LETTER})+"
WORD = rf"{IN_WORD}(?:_+{IN_WORD})*"
ONE = rf"[{ALNUM}--[가-힣]]"
SHORT = rf"(?:{ONE}{{1,2}}|{ONE}?\d(?:[.,]\d+)+{ALNUM}*)"
NUMBER = PATTERNS["numbers"]
FIGURE = rf"(?:{NUMBER}[-/:])*\d\d?(?:[.,]\d+)*(?:[-/:]{NUMBER})*"
LAST = rf"{SHORT}(?:[-&]{WORD})*|{LETTER}(?:\++|#|(?:\.{LETTER})+)|{SHORT}'{LETTER}+"
FEMININE = rf"(?:[nltsvf]?e|{LETTER}re|t?rice|ice|euse|ive)"
ENDING = rf"@e?s|(?:[*:_/·]|/-)innen|\*in|·s|·{FEMININE}(?:·?s)?"
FACE = "[:;]'?-?"
APART = rf"(?![{PART}{UNSPACED}/^*|%])"
#: What compounds="keep" adds. A name starts with its kind. Of two matches of one length, the first wins.
COMPOUNDS = {
    "emoji": PATTERNS["emoji"],
    "numbers": NUMBER,
    "numbers in a row": rf"{FIGURE}(?!{ALNUM})",
    "acronym": rf"(?:(?:\d[\d:]*)?{LETTER}(?:\.{LETTER})+|[pP][hH]\.[dD]|[eE]{{2}}\.[uU]{{2}})(?!{ALNUM})",
    "word with a short part": rf"(?:{WORD}[-&])*(?:{LAST})(?!{ALNUM})",
    "word after a time": rf"{FIGURE}{LETTER}(?:{ALNUM}|:\d)*(?!{ALNUM})",
    "word with an ending": rf"(?:{LETTER}+')?[{LETTER}{MARK}]+(?i:{ENDING})(?!{ALNUM})",
    "word that is a name": rf"(?:{LETTER}{ALNUM}*(?:\++|\+\+\d+)|{LETTER}{{1,3}}#)(?![{ONE}+])",
    "emoji smile": rf"{FACE}(?:\)|\((?![{PART}{UNSPACED}]))",
    "emoji eyes": rf"(?:\^_?\^|-_+-){APART}",
    "emoji apart": rf"(?:{FACE}(?:[dD]+|[pPoOvV/|*(])|=[()]|</?3){APART}",
    "emoji cat": rf":3{APART}",
    "word": WORD,
    "urls without a scheme": rf"(?:[a-zA-Z\d-]+\.)+(?i:com|org|edu|gov|ly|gl|be|me|co|fm|ru)/{URL_REST}",
}
WORDS = ("word", "numbers", "acronym")
NOT_AFTER = {
    "mentions": WORDS,
    "emoji eyes": ("end", "punctuation", "dot"),
    "emoji apart": (*WORDS, "character"),
    "emoji cat": (*WORDS, "dot", *PATTERNS.keys() - {"nothing"}),
}
COMPILED = {
    "split": {name: regex.compile(pattern, regex.V1) for name, pattern in PATTERNS.items()},
    "keep": {
        name: regex.compile(pattern, regex.V1 | regex.POSIX * (name in COMPOUNDS))
        for name, pattern in (COMPOUNDS | PATTERNS | COMPOUNDS).items()
    },
}
IGNORED = r"[\xad\u2060\p{Variation_Selector}]"
VARIANTS = str.maketrans(dict(zip("ʼ‘`‐‑＋＆µ", "'''--+&μ", strict=True)) | {"ŀ": "l·", "Ŀ": "L·"})
STYLED = regex.compile(r"<(wide|narrow|font|isolated|initial|medial|final)>")


def plain_form(character):
    styled = STYLED.match(unicodedata.decomposition(character)) and character != "ℹ"
    if character.isalnum() and (styled or regex.match("[\ufb00-\ufb4fĲĳǄ-ǌǱ-ǳ]", character)):
        return unicodedata.normalize("NFKC", character).lstrip(" ")
    return dict(zip("’´＇＠＃＿．", "'''@#_.", strict=True)).get(character, character)


def normalize(text, lowercase, unify):
    # A deleted character still keeps two line ends apart.
    text = regex.sub(rf"(?<![^ \t-\r]){IGNORED}+(?![^ \t-\r])", "\0", text)
    text = unicodedata.normalize("NFC", "".join(map(plain_form, regex.sub(IGNORED, "", text))))
    if lowercase:
        text = regex.sub(r"(?<=\p{L}\p{M}*)Σ(?![\p{L}\p{M}])", "ς", text)
        text = "".join(character.lower()[0] for character in text)
    text = unicodedata.normalize("NFC", text)
    return text.translate(VARIANTS) if unify else text


def tokens(text, compounds):
    at, last = 0, None
    while at < len(text):
        rest = text[at:]
        allowed = {
            name: rule for name, rule in COMPILED[compounds].items() if last not in NOT_AFTER.get(name, ())
        }
        matches = {name: match[0] for name, rule in allowed.items() if (match := rule.match(rest))}
        name = max(matches, key=lambda name: len(matches[name]))
        if last == "acronym" and matches[name] == ".":
            last = "dot"
        else:
            last = {"email": "urls", "blank line": name}.get(name, name.split()[0])
        yield {"acronym": "word", "dot": "nothing"}.get(last, last), matches[name]
        at += len(matches[name])


def phrases(text, options):
    """Lists of (word, whether it is glued to the one before)."""
    found, last = [[]], None
    text = normalize(text, options.get("lowercase", True), options.get("unify", True))
    for kind, token in tokens(text, options.get("compounds", "keep")):
        if kind in ("end", "punctuation"):
            if options.get("punctuation") == "keep":
                found[-1].append((token, False))
        elif options.get(kind) == "group":
            found[-1].append((f"<{kind.removesuffix('s')}>", False))
        elif options.get(kind) == "drop" or (
            kind in ("word", "numbers") and len(token) < options.get("min_length", 1)
        ):
            found.append([])
        elif kind not in ("blank line", "nothing"):
            found[-1].append((token, kind == last == "character"))
        if kind in ("end", "blank line"):
            found.append([])
        last = kind
    return found


def joined(words, joiner):
    return "".join(word if glued or not at else joiner + word for at, (word, glued) in enumerate(words))


def terms(text, **options):
    found, result = phrases(text, options), []
    if span := options.get("words", (1, 1)):
        for words in found:
            for start in range(len(words)):
                for n in range(1, len(words) - start + 1):
                    if span[0] <= n <= span[1] or (n == 2 and words[start + 1][1]):
                        result.append(joined(words[start : start + n], " "))
    if (span := options.get("chars")) and any(found):
        line = f"~{joined([word for words in found for word in words], '~')}~"
        sizes = range(span[0], span[1] + 1)
        result += ["q:" + line[at : at + n] for n in sizes for at in range(len(line) - n + 1)]
    return result
