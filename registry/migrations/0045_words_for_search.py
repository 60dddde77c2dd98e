"""Fills in events' plain names, and indexes names in other scripts, with its own copy of the rules of its day."""

import re
import unicodedata
from collections.abc import Iterator
from importlib import import_module
from itertools import islice, pairwise, product
from typing import Any

from anyascii import anyascii
from django.db import migrations

_earlier = import_module("registry.migrations.0006_fill_appearances")
_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "æ": "ae", "œ": "oe", "ħ": "h", "ŧ": "t"}
    | {"'": "", "’": ""}
)
SEEN = 0  # the source of a name that only stood beside an id

MARKS = SOUND_MARK, CONSONANTS_MARK = "~", "-"  # each begins its keys, so that they can share an index with words
_MOST_SPELLINGS, _LONGEST = 16, 12  # of one word; and the characters of a name without gaps

_NOT_LATIN = re.compile(r"[\u0370-\u1cff\u1f00-\u1fff\u3040-\ud7ff\U00020000-\U0003ffff]")
_WITHOUT_GAPS = re.compile(r"[\u3041-\u3096\u30a1-\u30fa\u30fc\u3005\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]+")
_WITH_VOWELS = re.compile(r"[\u0370-\u058f\u10a0-\u10ff]")  # Greek, Cyrillic, Armenian and Georgian


def _table(text: str) -> dict[str, list[str]]:
    """Reads "χ:ch,h φ:f". A key may begin with ^ for a word's start."""
    return {key: spelt.split(",") for key, _, spelt in (item.partition(":") for item in text.split())}


# How people write these, where anyascii differs or there are several ways. The most usual comes first.
_SPELT = _table(
    "ου:ou αυ:av,af,au ευ:ev,ef,eu ^μπ:b,mp μπ:mp,b,mb ^ντ:d,nt ντ:nt,nd,d γκ:g,gk,ng γγ:ng,gg χ:ch,h "
    "^γι:gi,y,ge γι:gi,y ^γεω:geo,gio αι:ai,e ει:ei,i οι:oi,i "
    "ё:e,yo х:kh,ch ц:ts,c ч:ch,c ш:sh,s ж:zh,z,j щ:shch,sht г:g,h ъ:,a,u ья:ya ье:ye "
    "כ:k,kh ך:kh ו:u,v ^ו:v ^י:y,j צ:ts,z ץ:ts,z و:u,w ^و:w ة:a ث:th,s ذ:dh,z ظ:z,dh ق:q,g "
    "^曾:zeng ^单:shan ^單:shan ^解:xie ^区:ou ^區:ou ^仇:qiu ^朴:piao ^查:zha ^乐:yue,le ^翟:zhai "
    "吕:lu,lv,lyu 呂:lu,lv,lyu "
    "^김:kim,gim ^이:lee,yi,rhee,i ^박:park,pak,bak ^최:choi,choe ^정:jung,jeong,chung ^조:cho,jo ^임:lim,im,yim "
    "^장:jang,chang ^신:shin,sin ^심:shim,sim ^오:oh,o ^안:ahn,an ^노:noh,roh,no ^유:yoo,yu,ryu ^서:seo,suh "
    "^백:baek,paik 영:young,yeong,yong 희:hee,hui 우:woo,u 기:ki,gi 경:kyung,gyeong,kyeong 아:a,ah"
)
_PIECE = re.compile("|".join([*sorted(_SPELT, key=lambda key: -len(key.strip("^"))), "[ッっ]?.[ャュョゃゅょ]?"]))
_SOUNDS = _table("shch:sh sch:sh tch:ch kh:h ph:f tz:ts ou:u oo:u x:ks w:v y:i j:i")
_CONSONANTS = _table("tch:h sch:s ch:h kh:h sh:s th:t dh:d gh:g ph:f ts:s tz:s ck:k x:ks c:k q:k j:g p:f v:b w:b")


def _respelt(word: str, table: dict[str, list[str]]) -> str:
    return re.sub("|".join(table), lambda found: table[found[0]][0], word)


def _single(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _sound(word: str) -> str:
    """Equal for Yuriy, Iurii and Jury, or for Alexey and Aleksei. It is searched by its beginning, as a word is."""
    return SOUND_MARK + _single(_respelt(re.sub("(?<=[oe])ff$", "v", word), _SOUNDS)).replace("ie", "e")


def _consonants(word: str) -> str:
    """Equal for Mohammed and Muhamad. It ends with a stop, since the beginning of one would fit too many names."""
    letters = re.sub("^[aeiouy]+", "A", _respelt(word, _CONSONANTS))
    letters = _single(re.sub("[aeiouy]", "", letters.removesuffix("h") if word[-2:-1] in "aeiou" else letters))
    return f"{CONSONANTS_MARK}{letters.lower()}."


def _ways(piece: str, first: bool) -> list[str]:
    """The Latin spellings of a letter, a syllable or a key of the table."""
    if listed := (first and _SPELT.get(f"^{piece}")) or _SPELT.get(piece):
        return listed
    latin = re.sub("[^a-z]", "", anyascii(piece).lower())
    if "가" <= piece <= "힣":
        final = re.sub("g$", "k", latin) if not latin.endswith("ng") else latin
        older = final.replace("u", "oo") if "eu" not in final else final
        return list(dict.fromkeys([final, older.replace("eo", "u"), re.sub("^g", "k", older.replace("eo", "u"))]))
    if "ぁ" <= piece <= "ヺ" and len(piece) > 1:
        latin = re.sub("(sh|ch|j)y", r"\1", latin.replace("iy", "y"))
        return [re.sub("^t(?!ch)(.)", r"\1\1", latin) if piece[0] in "ッっ" else latin]
    return [latin]


def _spellings(word: str) -> Iterator[tuple[str, ...]]:
    """A word's likeliest Latin spellings, each in pieces."""
    ways = [_ways(piece, n == 0) for n, piece in enumerate(_PIECE.findall(word))]
    usual = [one[0] for one in ways]
    # Each other way by itself comes first, so that a long word loses only its rarest mixtures.
    for n, one in enumerate(ways):
        yield from ((*usual[:n], other, *usual[n + 1 :]) for other in one[1:])
    yield from islice(product(*ways), _MOST_SPELLINGS)


def _without_gaps(word: str) -> Iterator[str]:
    """王小明 gives 小明, 明, wangxiaoming, xiaoming, ming and xiaomingwang."""
    yield from (word[n:] for n in range(len(word)))
    for pieces in _spellings(word):
        latin = ["".join(pieces[n:]) for n in range(len(pieces))] + ["".join(pieces[1:] + pieces[:1])]
        if "ぁ" <= word[0] <= "ヺ":  # a syllable begins no name here, and Satou is also Sato
            latin = [latin[0], re.sub("(?<=[ou])u|(?<=o)o", "", latin[0])]
        yield from latin


def _letters(word: str) -> str:
    """Without accents or vowel signs. Cyrillic keeps its marks, since they make other letters."""
    parts = (c if "Ѐ" <= c <= "ӿ" else unicodedata.normalize("NFD", c) for c in word)
    return "".join(c for c in "".join(parts) if c.isalpha())


def other_words(name: str) -> set[str]:
    """The words to index beside a name's own. None for a name in Latin letters."""
    if name.isascii() or not _NOT_LATIN.search(name):
        return set()
    name = unicodedata.normalize("NFKC", name).lower()
    runs = _WITHOUT_GAPS.findall(name)
    found = {word for run in (*runs[:6], "".join(runs)) if run for word in _without_gaps(run[:_LONGEST])}
    words = [word[:40] for word in map(_letters, re.split(r"[\s,;./_־-]+", _WITHOUT_GAPS.sub(" ", name))) if word][:8]
    if any(map(_WITH_VOWELS.match, words)):
        found |= {_sound("".join(pieces)) for word in words for pieces in _spellings(word)}
    elif any(map(_NOT_LATIN.match, words)):
        # Neighbours are run together, since Abdullah is two words. A vowel keeps s and h from being read as sh.
        words += [*map("".join, pairwise(words)), *("ال" for word in words if word.startswith("ال"))]
        found |= {_consonants("a".join(pieces)) for word in words for pieces in _spellings(word)}
        found |= {_consonants("a".join(p)) for word in words if word[:2] == "ال" for p in _spellings(word[2:])}
    return found


def index_other_scripts(apps: Any, editor: Any) -> None:
    accounts = apps.get_model("registry", "Account").objects.filter(player__erased=False)
    spellings = apps.get_model("registry", "Spelling").objects.filter(account__player__erased=False)
    word = apps.get_model("registry", "NameWord")
    # The public ones first: a word that is there already stays as it is.
    for public, names in (
        (True, accounts.values_list("player", "player__name", "player_ref")),
        (True, accounts.filter(name_source__gt=SEEN).values_list("player", "name")),
        (False, accounts.values_list("player", "name")),
        (False, spellings.values_list("account__player", "name")),
    ):
        rows = [row for row in names.iterator() if not "".join(row[1:]).isascii()]
        for some in _earlier.chunks(rows, 2_000):
            found = {(text, number) for number, *texts in some for name in texts for text in other_words(name)}
            folded = {((text if text[:1] in MARKS else _earlier.fold(text))[:40], number) for text, number in found}
            new = [word(word=text, player_id=number, public=public) for text, number in folded if text]
            word.objects.bulk_create(new, ignore_conflicts=True)


def plain_name(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold()).casefold().translate(_PLAIN)
    return " ".join(_earlier.WORD.findall("".join(c for c in letters if not unicodedata.category(c).startswith("M"))))


def fill_plain_names(apps: Any, editor: Any) -> None:
    rows = [
        (plain_name(name), pk) for pk, name in apps.get_model("registry", "Event").objects.values_list("pk", "name")
    ]
    with editor.connection.cursor() as cursor:
        cursor.executemany("UPDATE registry_event SET plain_name = %s WHERE id = %s", rows)


class Migration(migrations.Migration):
    dependencies = [("registry", "0044_descriptions")]
    operations = [migrations.RunPython(fill_plain_names), migrations.RunPython(index_other_scripts)]
