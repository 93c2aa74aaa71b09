import pytest

from annotations.narration.narrate import conclude
from annotations.narration.terms import find_terms
from annotations.narration.values import Heard, Options, Reading, Take, TakeMark, TakeScreen
from tests.annotations.narration.builders import box_around, said, screen, speech

RARE = {"kubectl", "traefik", "ayarlar", "descriptin", "keycloak"}


def narrated(heard, shown="", marked=True, glossary=(), confidence=1.0, language="en"):
    text = screen(shown) if shown else screen()
    marks = [TakeMark("m", "s", box_around(shown, shown), 0.5, 1)] if marked and shown else []
    readings = {"s": Reading(text, find_terms(text, lambda word: word.lower() in RARE or len(word) < 3))}
    state = Heard(speech(heard, confidence=confidence), language, readings=readings)
    return conclude(Take("a", [TakeScreen("s", "", 0)], marks), state, Options(glossary=list(glossary))).words


@pytest.mark.parametrize(
    ("heard", "shown", "written"),
    [
        ("The post compact hook.", "PostCompact hook", "The PostCompact hook."),
        ("Put it into allow hosts, always.", "ALLOWED_HOSTS = []", "Put it into ALLOWED_HOSTS, always."),
        ("Open money dot pie now.", "at money.py line 8", "Open money.py now."),
        ("I use cube control here.", "kubectl get pods", "I use kubectl here."),
        ("We have traffic in front.", "image: traefik:v3", "We have traefik in front."),
        ("It uses depends on here.", "depends_on: [db]", "It uses depends_on here."),
        ("Burada use memo'yu çağırıyoruz.", "useMemo(total)", "Burada useMemo'yu çağırıyoruz."),
    ],
)
def test_a_marked_term_is_spelled_as_on_the_screen(heard, shown, written):
    assert said(narrated(heard, shown)) == written


@pytest.mark.parametrize(
    ("heard", "shown", "marked"),
    [
        ("The traffic is normal.", "image: traefik:v3", False),
        ("The user is active today.", "is_active = True", False),
        ("We create an order.", "createOrder()", True),
        ("It is not valid.", "is_valid_input", True),
        ("We take the lock first.", "mu.RLock()", True),
        ("It is user 13.", "user12", True),
        ("That was the post. Compact it.", "PostCompact", True),
        ("Sonra ayarlara gidin.", "Ayarlar", True),
        ("Read the description first.", "Descriptin", True),
    ],
)
def test_ordinary_words_stay_as_they_were_said(heard, shown, marked):
    assert said(narrated(heard, shown, marked)) == heard


def test_the_glossary_respells_without_a_screen():
    assert said(narrated("Ask option OS about it.", glossary=["optionOS"])) == "Ask optionOS about it."
    assert said(narrated("Ask Kubernetis.", glossary=["Kubernetes"], confidence=0.3)) == "Ask Kubernetes."


def test_ordinary_words_in_the_glossary_change_nothing_that_was_heard_well():
    heard = "We go in to pay cash."
    assert said(narrated(heard, glossary=["Go", "into", "cache", "", "?"])) == heard


def test_an_unsure_word_is_flagged_unless_the_screen_bears_it_out():
    words = narrated("um invoices vessel", "Send invoices", confidence=0.3)
    assert [word.text for word in words if word.doubtful] == ["vessel"]


def test_an_identifier_that_no_screen_shows_is_taken_apart():
    assert said(narrated("It is inEffect.", "useEffect", False, confidence=0.3)) == "It is in effect."
