"""A page's bytes as text."""

from w3lib.encoding import html_to_unicode


def decode_page(body: bytes, content_type: str, url: str) -> tuple[str, str]:
    """The encoding and the text, as a browser finds them. Bytes that make no sense become U+FFFD.

    So a false label is believed, and `garbled` reports the result. The detectors that can overrule
    a label misread more than they mend: short pages, or GBK with one character cut in half.
    """
    return html_to_unicode(content_type, body, url=url)
