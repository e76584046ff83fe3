"""A picture's author and copyright notice, from wherever its file has them, and for another file.

The blocks that are written are made anew from these two facts, so nothing else can travel in them.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from typing import NamedTuple
from xml.etree import ElementTree

from .metadata import ARTIST, COPYRIGHT, WINDOWS_AUTHOR, Info, xmp_of

_DC, _RDF = "http://purl.org/dc/elements/1.1/", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IPTC_BY_LINE, _IPTC_COPYRIGHT = 80, 116


class Credits(NamedTuple):
    authors: list[str]
    notice: str
    tags: dict[int, bytes]
    """For EXIF, which names no encoding: the input's own bytes if it had these tags, and else UTF-8."""

    @classmethod
    def of(cls, info: Info) -> Credits | None:
        """None if the file names neither."""
        xmp, own = _xmp_tree(info), {tag: _bytes_of(info.get(tag)) for tag in (ARTIST, COPYRIGHT)}
        authors = _first(
            _xmp_values(xmp, "creator"),
            [_text(own[ARTIST])],
            [*_iptc_values(info, _IPTC_BY_LINE)],
            [info.get("Author")],
            [_bytes_of(info.get(WINDOWS_AUTHOR), b"").decode("utf-16-le", "ignore")],
        )
        notices = _first(
            _xmp_values(xmp, "rights"),
            [_text(own[COPYRIGHT])],
            [*_iptc_values(info, _IPTC_COPYRIGHT)],
            [info.get("Copyright")],
        )
        texts = {ARTIST: "; ".join(authors), COPYRIGHT: "".join(notices[:1])}
        tags = {tag: own[tag] or text.encode() for tag, text in texts.items() if text}
        return cls(authors, texts[COPYRIGHT], tags) if tags else None

    def texts(self) -> dict[str, str]:
        """By PNG's keywords."""
        texts = {"Author": "; ".join(self.authors), "Copyright": self.notice}
        return {keyword: text for keyword, text in texts.items() if text}

    def xmp(self) -> bytes:
        authors = "".join(f"<rdf:li>{escape(name, False)}</rdf:li>" for name in self.authors)
        notice = self.notice and f'<rdf:li xml:lang="x-default">{escape(self.notice, False)}</rdf:li>'
        return (
            '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
            f'<rdf:RDF xmlns:rdf="{_RDF}"><rdf:Description rdf:about="" xmlns:dc="{_DC}">'
            f"{authors and f'<dc:creator><rdf:Seq>{authors}</rdf:Seq></dc:creator>'}"
            f"{notice and f'<dc:rights><rdf:Alt>{notice}</rdf:Alt></dc:rights>'}"
            '</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
        ).encode()


def _first(*sources: Sequence[str | None]) -> list[str]:
    """The texts of the first source that has any. Cameras fill an empty field with spaces."""
    cleaned = ([_NOT_IN_XML.sub(" ", text or "").strip() for text in texts] for texts in sources)
    return next(([*filter(None, texts)] for texts in cleaned if any(texts)), [])


def _bytes_of(value: object, padding: bytes = b"\0 ") -> bytes:
    """Pillow reads EXIF's texts as Latin-1."""
    raw = value.encode("latin-1", "replace") if isinstance(value, str) else value
    return raw.strip(padding) if isinstance(raw, bytes) else b""


def _text(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


def _xmp_tree(info: Info) -> ElementTree.Element | None:
    packet = xmp_of(info)
    # From the root alone, which leaves out padding, and any entities that the packet defines.
    start = re.search(rb"<(?:x:x[ma]pmeta|rdf:RDF)\b", packet)
    if start and (end := packet.rfind(b"</" + start[0][1:] + b">")) > 0:
        with suppress(ElementTree.ParseError):
            return ElementTree.fromstring(packet[start.start() : end + len(start[0]) + 2])
    return None


def _xmp_values(tree: ElementTree.Element | None, name: str) -> list[str | None]:
    """The picture's own: descriptions deeper in the tree are of the files that it was made from."""
    values: list[str | None] = []
    for root in tree.iter(f"{{{_RDF}}}RDF") if tree is not None else ():
        for description in root:
            values.append(description.get(f"{{{_DC}}}{name}"))
            for field in description.findall(f"{{{_DC}}}{name}"):
                values += (element.text for element in field.iter())
    return values


def _iptc_values(info: Info, dataset: int) -> Iterator[str]:
    """A TIFF holds the records themselves, and a JPEG holds them in one of Photoshop's resources."""
    block = _bytes_of(info.get("iptc") or info.get("photoshop", {}).get(0x404), b"")
    resource = re.search(rb"8BIM\x04\x04.{2,260}?(?=\x1c[\x01\x02])", block, re.DOTALL)
    at = resource.end() if resource else 0
    while block[at : at + 1] == b"\x1c" and at + 5 <= len(block):
        record, number, length = struct.unpack_from(">xBBH", block, at)
        at += 5 + length
        if (record, number) == (2, dataset):
            yield _text(block[at - length : at])
