"""Model-written texts for the tests."""

import random

TOPICS = {
    "comida": "tacos salsa cocina sabor tortilla queso picante cena postre café 🌮 😋",
    "envío": "paquete llegó tarde caja repartidor entrega pedido semana correo roto 📦 😡",
    "space": "orbit rocket launch moon satellite planet crew mission engine telescope 🚀 🌙",
    "книги": "книга автор роман глава читать герой сюжет страница перевод библиотека 📚 ❤",
}
COMMON = "de la el the and of muy que и на"
#: One of each kind of thing that trips a vectorizer up.
AWKWARD = [
    "El envío llegó TARDE, pero la atención fue buena.",
    "我喜欢猫，iPhone手机很好",
    "मुझे किताब पसंद है",
    "@tienda mira https://example.com/a?b=1 #Año 👩‍🔬 3.14",
    "red\x00fox \ud800 owl",
    "",
    "...",
]


def topical_texts(count, seed=0):
    """Texts that each mix one topic's words with common ones, and their topics."""
    chance = random.Random(seed)
    labels = [list(TOPICS)[number % len(TOPICS)] for number in range(count)]
    texts = []
    for label in labels:
        words = chance.choices(TOPICS[label].split(), k=chance.randint(4, 9))
        words += chance.choices(COMMON.split(), k=chance.randint(1, 4))
        words.append(f"n{chance.randrange(4 * count)}")
        chance.shuffle(words)
        texts.append(" ".join(words).capitalize() + ".")
    return texts, labels
