from importlib import import_module

import pytest
from django.apps import apps

from registry.accounts.search import matching, search
from registry.models import NameWord, Player, Spelling
from registry.scoring.names import index_words, name_key, same_name, spelling_key
from registry.scoring.other_scripts import other_words

TYPED = {
    "王小明": "小明, 明, wang, Wang Xiaoming, xiaoming wang, wang xiao ming, wangxiaoming, Xiao-Ming, wang 小明",
    "曾志伟": "zeng zhiwei, 志伟",
    "吕 芳": "lv fang, Lü Fang, 吕芳",
    "山田太郎": "太郎, 山田",
    "サトウ ショウコ": "sato shoko, satou shouko, ショウコ",
    "はっとり じゅん": "hattori jun",
    "김민준": "민준, Kim Min-jun, minjun kim, gim minjoon",
    "이서연": "Lee Seo-yeon, yi seoyeon",
    "박지성": "Park Ji-sung, park jiseong",
    "Γιώργος Παπαδόπουλος": "papadopoulos, papadopou, Giorgos Papadopulos, yorgos, παπαδοπουλος, papadopoylos",
    "ΕΥΑΓΓΕΛΟΣ ΜΠΑΚΟΓΙΑΝΝΗΣ": "evangelos bakoyannis, evangelos bakogiannis",
    "Χρήστος Ευθυμίου": "christos efthymiou, hristos efthimiou",
    "Юрий Чайковский": "yuri, yury, iurii, Jurij, tchaikovsky, chaikovskii",
    "Наталья Щербакова": "natalia shcherbakova, natalya scherbakova",
    "Алексей Фёдоров": "alexei fyodorov, alexey fedorov, aleksej fedoroff",
    "Євген Григоренко": "yevhen hryhorenko, evgen grigorenko",
    "Милош Јовановић": "Miloš Jovanović",
    "דוד כהן": "david cohen, kohen, כהן",
    "יצחק לוי": "yitzhak levi, itzchak levy",
    "שרה פרידמן": "sarah friedman, sara fridman",
    "محمد عبد الله": "mohammed abdullah, muhammad abdallah, mohamed, محمد",
    "فاطمة المصري": "fatima al-masri, fatma elmasry, masri",
    "خالد يوسف": "khaled youssef, khalid yusuf",
    "สมชาย": "somchai",
    "राहुल शर्मा": "rahul sharma",
    "Արամ Պետրոսյան": "aram petrosian",
}


@pytest.fixture
def named(world):
    names = [f"~{name.replace(' ', '_')}" for name in TYPED]
    world.post(entrants=[" ".join(pair) for pair in zip(names[::2], names[1::2], strict=True)])


def test_a_name_is_found_as_people_type_it_and_nobody_else_is(named):
    wrong = {}
    for name, searches in [*TYPED.items(), (None, "smith, lee ann, 小王, 12345, maria")]:
        for text in searches.split(", "):
            listed = Player.objects.filter(matching(text, public=True))
            assert set(search(text, Player.objects.all())) == {one.pk for one in listed}
            if (found := [one.name for one in listed]) != ([name] if name else []):
                wrong[text] = found
    assert wrong == {}


def test_the_public_search_the_lists_and_the_desk_all_find_them(world, named):
    desk = world.client(world.secretary)
    for address in ("/players/", "/players/suggestions/", "/rankings/", "/admin/registry/player/"):
        for text in ("小明", "xiaoming"):
            assert "王小明" in desk.get(address, {"q": text}).text


def test_a_spelling_that_only_stood_beside_an_id_stays_private_at_an_upgrade(world):
    world.post()
    Spelling.objects.create(account=world.player("a").accounts.get(), player_ref="a", name="Παπαδόπουλος")
    import_module("registry.migrations.0045_words_for_search").index_other_scripts(apps, None)
    assert [Player.objects.filter(matching("papadopoulos", public=public)).count() for public in (False, True)] == [
        1,
        0,
    ]


def test_an_upgrade_adds_the_words_that_posting_would(named):
    today = set(NameWord.objects.values_list("word", "player", "public"))
    earlier = import_module("registry.migrations.0006_fill_appearances").index_words
    for player in Player.objects.all():
        player.words.exclude(word__in=earlier(player.name, "")).delete()
    assert not Player.objects.filter(matching("papadopoulos"))
    import_module("registry.migrations.0045_words_for_search").index_other_scripts(apps, None)
    assert set(NameWord.objects.values_list("word", "player", "public")) == today


def test_latin_names_get_no_more_words_and_a_spelling_makes_nobody_the_same_person():
    assert other_words("Łukasz Müller") == other_words("Nguyễn Văn Đức") == set()
    assert index_words("Ann Lee") == {"ann", "lee", "annlee", "=aeelnn"}
    for one, other in (("王小明", "Wang Xiaoming"), ("Παπαδόπουλος", "Papadopoulos"), ("דוד כהן", "David Cohen")):
        assert not same_name(one, other)
        assert name_key(one) != name_key(other)
        assert spelling_key(one) not in index_words(other)
