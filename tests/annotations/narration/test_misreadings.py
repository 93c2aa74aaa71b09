import pytest

from annotations.narration.misreadings import MAYBE_CAPITAL_I, mended
from tests.annotations.narration.builders import screen


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("CrashLoopBack0ff O0MKilled", "CrashLoopBackOff OOMKilled"),
        ("0x0f a0b1 pas5w0rd eth0 v0.10 0ms", "0x0f a0b1 pas5w0rd eth0 v0.10 0ms"),
        (f"{MAYBE_CAPITAL_I}şlem geçmiși DEČÍşiKLiK kaydı useMemo", "İşlem geçmişi DEĞİŞİKLİK kaydı useMemo"),
        (f"{MAYBE_CAPITAL_I}tem MiB și Český", "item MiB și Český"),
    ],
)
def test_confused_letters_are_mended(read, meant):
    assert " ".join(word.text for word in mended(screen(read).lines)[0]) == meant
