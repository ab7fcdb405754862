"""Korean nouns without their particles, by the rules of spelling alone."""

#: Many particles have one form after a consonant and another after a vowel, which rules out false ones.
#: A particle after "+" also ends many nouns of two syllables (지도, 회의), so it needs a longer noun.
_AFTER_CONSONANT = "은 을 이 으로 이나 이랑 이란 이다 이라고 이라는 이에요 이었다 이며 이고 + 과"
_AFTER_VOWEL = "는 를 예요 였다 라고 라는 + 가 와 로 랑"
_AFTER_EITHER = (
    "에 에서 에게 에게서 한테 한테서 께서 부터 까지 처럼 보다 마다 조차 마저 밖에 입니다 들 + 의 도 만"
)
_AFTER_RIEUL = "로서 로써 + 로"
_LONGEST = 3
_FIRST_SYLLABLE, _FINALS, _RIEUL = 0xAC00, 28, 8


def _shortest_nouns(*lists: str) -> dict[str, int]:
    return {
        particle: length
        for listed in lists
        for length, particles in enumerate(listed.split("+"), 1)
        for particle in particles.split()
    }


_CLOSED = _shortest_nouns(_AFTER_EITHER, _AFTER_CONSONANT, "으로서 으로써")
_OPEN = _shortest_nouns(_AFTER_EITHER, _AFTER_VOWEL, _AFTER_RIEUL)
_IN_RIEUL = _CLOSED | _shortest_nouns(_AFTER_RIEUL)
#: How a Latin letter or a digit is pronounced is not written.
_ANY = _CLOSED | _OPEN


def _particles_after(character: str) -> dict[str, int]:
    if not "가" <= character <= "힣":
        return _ANY
    final = (ord(character) - _FIRST_SYLLABLE) % _FINALS
    return _OPEN if not final else _IN_RIEUL if final == _RIEUL else _CLOSED


def without_particles(word: str) -> str:
    """서울에서는 -> 서울. A noun that only seems to end in a particle loses it in all its forms alike."""
    for size in range(min(_LONGEST, len(word) - 1), 0, -1):
        noun = word[:-size]
        if len(noun) >= _particles_after(noun[-1]).get(word[-size:], len(word)):
            return without_particles(noun)
    return word
