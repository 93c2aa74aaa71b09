import re
from urllib.parse import unquote
from uuid import uuid4

import pytest
from django.utils.html import escape

from optionos.runs.insight.links import link_keys


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("See [#rule:a] and [#kural:önizleme].", ["rule:a", "kural:önizleme"]),
        ("optionos anchor get rule:a 'rule:b' && echo not:this", ["rule:a", "rule:b"]),
        ("optionos anchor get --agent 7 @schema rule:a,rule:b", ["rule:a", "rule:b"]),
        ("Fixes [#123], see [#usage] at http://localhost:80", []),
        ('[#a:"><script>]', ['a:"><script>']),
    ],
)
def test_keys_become_links_and_the_text_stays(text, keys):
    html = link_keys(escape(text), uuid4())
    assert [unquote(key) for key in re.findall(r'key=([^"]*)"', html)] == keys
    assert re.sub(r'<a class="rule-key" href="[\w/?=%.-]+">|</a>', "", html) == escape(text)


def test_markup_is_left_alone():
    html = '<a href="/x">[#rule:a]</a><span title="[#rule:b]">text</span>'
    assert link_keys(html, uuid4()) == html
