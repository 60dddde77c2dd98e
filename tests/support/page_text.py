"""Lets a test look for words in a page however the template's lines are broken."""

import re

_BLOCK = r"</?(?:p|div|t[dhr]|d[ltd]|[uo]l|li|h\d|text|option)\b[^>]*>"
_AS_WRITTEN = re.compile(r"(<(?:pre|textarea)\b.*?</(?:pre|textarea)>)", re.DOTALL)
_LINE_BREAK = re.compile(r" *\n[ \n]*")
_AFTER_A_TAG = re.compile(rf"({_BLOCK}|<(?!input|br|img)[a-z][^>]*>)\n")
_BEFORE_A_TAG = re.compile(rf"\n(?=</|{_BLOCK})")


def unbroken(markup):
    """The markup on one line. A line break becomes a space between words, and nothing at the edge of an element."""
    parts = _AS_WRITTEN.split(markup)
    for at in range(0, len(parts), 2):
        part = _AFTER_A_TAG.sub(r"\1", _LINE_BREAK.sub("\n", parts[at]))
        parts[at] = _BEFORE_A_TAG.sub("", part).replace("\n", " ")
    return "".join(parts)


def middleware(get_response):
    """Sets a page's `text`, which only tests read. Its `content` stays as it is sent."""

    def respond(request):
        response = get_response(request)
        if not response.streaming and response.get("Content-Type", "").startswith("text/html"):
            response.text = unbroken(response.content.decode())
        return response

    return respond
