"""A tokenizer for posts, where words come glued to emoji, hashtags and punctuation."""

import re
from collections.abc import Callable

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry

APOSTROPHES = "'’‘`´\ufffd"  # the last is what a wrong encoding leaves of a curly one
_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f])*"  # with combining accents
_INVISIBLE = r"[\u00ad\u200b-\u200d\u2060\ufeff]+"
_ESCAPED_APOSTROPHE = r"(?i:&(?:#0*39|#x27|#8217|#x2019|apos|rsquo);)"

LINK = r"(?i:https?://|www\.)\S+"
HANDLE = r"(?<!\w)@\w+"
TOKEN = re.compile(
    "|".join(
        [
            LINK,
            HANDLE,
            r"&(?:[A-Za-z]{2,6}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});",  # an HTML escape
            r"\d+(?:[.,:]\d+)+",
            rf"{_LETTERS}(?:(?:[{APOSTROPHES}]|{_ESCAPED_APOSTROPHE}|{_INVISIBLE}){_LETTERS})*",
            r"(?P<mark>\S)(?P=mark)*",  # any other character, with its repeats
        ]
    )
)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def replace_surrogates(text: str) -> str:
    """spaCy cannot store half an emoji. U+FFFD takes its place, so offsets stay right."""
    return _SURROGATE.sub("\ufffd", text)


class PostTokenizer(Tokenizer):
    def __call__(self, text: str) -> Doc:
        return super().__call__(replace_surrogates(text))


@registry.tokenizers("adescope.PostTokenizer.v1")
def make_post_tokenizer() -> Callable[[Language], Tokenizer]:
    return post_tokenizer


def post_tokenizer(nlp: Language) -> Tokenizer:
    # The matches tile the text, so as infixes they are the tokens. Unlike prefix and suffix
    # rules, this stays linear on a long run of emoji.
    return PostTokenizer(nlp.vocab, infix_finditer=TOKEN.finditer)
