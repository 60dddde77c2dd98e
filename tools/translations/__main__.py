"""`make translations`: brings the catalogues up to date with the public text, and says what is left to translate."""

import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "wbfpoints.settings"
django.setup()

from tools.translations import catalogues, chinese_font, sources  # noqa: E402

wanted, left = sources.public_text(), []
for language in catalogues.TRANSLATED:
    catalogues.refresh(language, wanted)
    left += [f"{language}: {fault}" for fault in catalogues.faults(catalogues.read(language), wanted)]
if left:
    sys.exit("\n".join([*left, "Mend these in wbfpoints/locale, and run this again."]))
for style in ("Regular", "Bold"):
    if chinese_font.lacking(style):
        chinese_font.cut(style)
