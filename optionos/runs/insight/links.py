"""Makes each rule's key in a conversation a link to its rule."""

import re
from html import unescape
from urllib.parse import urlencode
from uuid import UUID

from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

_MARKUP = re.compile(r"(<a\b.*?</a>|<[^>]*>)", re.DOTALL)
_KEYS = re.compile(r"\[#([^\s\[\],:]+:[^\s\[\],]+)\]|anchor get (?:&quot;|&#x27;|[^\n;&|`])+")
_ARGUMENT = re.compile(r"(?<![\w&#])[\w-]+:[\w./-]*\w")


def rule_address(run_id: UUID, key: str) -> str:
    return f"{reverse('run-rule', args=[run_id])}?{urlencode({'key': key})}"


def link_keys(html: str, run_id: UUID) -> SafeString:
    """`html` is safe already. A key is `[#kind:name]`, or `kind:name` after `anchor get`."""

    def link(key: str, words: str) -> str:
        return f'<a class="rule-key" href="{escape(rule_address(run_id, unescape(key)))}">{words}</a>'

    def linked(match: re.Match[str]) -> str:
        return link(match[1], match[0]) if match[1] else _ARGUMENT.sub(lambda key: link(key[0], key[0]), match[0])

    if "[#" not in html and "anchor get" not in html:
        return mark_safe(html)
    pieces = _MARKUP.split(html)
    pieces[::2] = [_KEYS.sub(linked, text) for text in pieces[::2]]
    return mark_safe("".join(pieces))
