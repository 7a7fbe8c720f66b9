"""Giving each detail of an imprint to the nearest party that is named before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from chuisou.contacts.names import NO_NAME, Name
from chuisou.contacts.parties import NOBODY, OTHER, UNCLEAR, Party, Role
from chuisou.contacts.reading import Aside, Mention, read_line, read_link
from chuisou.contacts.records import Detail, Kind
from chuisou.dictionaries.characters import fold
from chuisou.extract.imprint import CLOSE, GAP, OPEN

_PERSON_BELOW = re.compile(r"[联聯] ?[系絡繫] ?人[:：]?\n(?=[一-鿿]{2,4}\n)")
_VAGUE = (Role.NOBODY, Role.WE, Role.UNCLEAR)


class Card(NamedTuple):
    """Details that stand together under one party."""

    party: Party
    details: tuple[Detail, ...]
    signature: Name = NO_NAME
    """The name just after them, such as that of a copyright notice."""


class Cards(NamedTuple):
    """All that one imprint says."""

    cards: tuple[Card, ...]
    parties: tuple[Party, ...]
    """Those with names, in order."""


@dataclass(slots=True)
class _Reader:
    """A party holds until another is named, or the element that named it ends."""

    party: Party = NOBODY
    leftover: set[Kind] = field(default_factory=set)
    """If the party is only left over from the last element: the kinds of detail that it had."""
    is_fresh: bool = False
    """The party has no detail yet."""
    outer: list[tuple[Party, int]] = field(default_factory=list)
    """For each open element, the party and the number of cards before it."""
    cards: list[Card] = field(default_factory=list)
    is_card_open: bool = False
    last_name: Name = NO_NAME
    """A firm that was named after the last detail, with no words to introduce it."""
    run_start: int = 0
    """The first card since an element opened or closed, or a firm was named."""
    parties: list[Party] = field(default_factory=list)
    licences: list[tuple[Detail, int]] = field(default_factory=list)
    notices: list[Party] = field(default_factory=list)

    def read(self, line: str) -> None:
        if line == OPEN:
            self.outer.append((self.party, len(self.cards)))
            self.is_card_open, self.run_start = False, len(self.cards)
        elif line == CLOSE:
            self._close()
        elif line == GAP:
            self.party, self.outer = OTHER, []
        else:
            self._read_mentions(read_line(line))

    def _read_mentions(self, mentions: Sequence[Mention]) -> None:
        aside, first_card = None, len(self.cards)
        for mention in mentions:
            if isinstance(mention, Party):
                aside = None
                self._name(mention)
            elif not isinstance(mention, Aside):
                self._add(mention, aside or self.party)
            elif mention.party.role is not Role.HEAD_OFFICE:
                aside = mention.party
            elif self.party.is_notice or not self.party.is_firm:  # Or it is that firm's.
                aside = None
                self._name(mention.party)
        self._sign_by_last_name(first_card)

    def _sign_by_last_name(self, first_card: int) -> None:
        """A firm that ends a line or an element heads nothing, so it may own what came before."""
        if self.last_name.key:
            self._sign_from(first_card, self.last_name)

    def _sign_from(self, start: int, name: Name) -> None:
        for at, card in enumerate(self.cards[start:], start):
            if not card.signature.key:
                self.cards[at] = card._replace(signature=name)

    def _close(self) -> None:
        inner = self.party
        self.party, first_card = self.outer.pop() if self.outer else (OTHER, len(self.cards))
        if len(self.cards) == first_card + 1:
            self._sign_by_last_name(first_card)
        self.is_fresh = self.is_card_open = False
        self.run_start = len(self.cards)
        # The rest of a party's details may be in the next element.
        if self.party.role in _VAGUE and inner.role not in _VAGUE and not inner.is_notice:
            is_own = inner.role is Role.HEAD_OFFICE
            self.party = NOBODY if is_own else Party(Role.UNCLEAR, inner.name)
            last = self.cards[first_card:][-1:]
            self.leftover = {detail.kind for card in last for detail in card.details}

    def _name(self, new: Party) -> None:
        old = self.party
        if new.is_notice:
            self._sign(new)
        elif new.role is Role.NAMED:
            if old.role is Role.OTHER or (old.label == "other" and self.is_fresh):
                new = new._replace(label="other")
            if self.is_fresh and old.is_firm and new.name.is_latin and not old.name.is_latin:
                return  # A translation.
        elif new.role is Role.WE and old.is_firm and not (self.is_fresh or old.is_notice):
            new = UNCLEAR  # That firm may be speaking.
        elif not _displaces(new, old, self.is_fresh):
            return
        if new.role is Role.NAMED:
            self.parties.append(new)
        if new.is_firm or new.is_notice:
            self.run_start = len(self.cards)
        self.party, self.is_fresh, self.is_card_open, self.leftover = new, True, False, set()
        self.last_name = new.name if new.is_firm and not (new.label or new.is_notice) else NO_NAME

    def _sign(self, notice: Party) -> None:
        if notice.role is not Role.NAMED:
            return
        self.notices.append(notice)
        start = self.run_start
        is_beside = start == len(self.cards) and self.outer and start > self.outer[-1][1]
        if is_beside and notice.name.is_in_web_trade:
            start -= 1  # A portal's details have a smaller element of their own.
        self._sign_from(start, notice.name)

    def _add(self, detail: Detail, party: Party) -> None:
        if detail.kind == "licence":
            self.licences.append((detail, len(self.notices)))
            return
        if party is self.party and party.role is Role.UNCLEAR and detail.kind in self.leftover:
            self.party = party = NOBODY  # It has one already.
        self.leftover = set()
        if self.is_card_open and self.cards[-1].party == party:
            self.cards[-1] = Card(party, (*self.cards[-1].details, detail))
        else:
            self.cards.append(Card(party, (detail,)))
        self.is_fresh, self.is_card_open, self.last_name = False, True, NO_NAME


def _displaces(new: Party, old: Party, is_fresh: bool) -> bool:
    """Whether words that name nobody start another party's details."""
    if new.role is Role.OTHER:
        return True
    if new.role is Role.PLACE:
        return old.role is not Role.OTHER or (new.label == "maker" and not is_fresh)
    if new.role is Role.HEAD_OFFICE:
        return not (is_fresh and old.is_firm)
    if new.role is Role.NOBODY:
        return old.role is Role.UNCLEAR and not is_fresh
    if old.is_notice:
        return new.role is Role.UNCLEAR
    if is_fresh and old.role not in _VAGUE:
        return False
    return new.role is Role.WE or old.role is not Role.OTHER


@lru_cache(maxsize=4096)
def read_cards(imprint: str) -> Cards:
    reader, lines = _Reader(), _PERSON_BELOW.sub("联系人:", imprint).split("\n")
    links = [line for line in lines if line.startswith(("<tel:", "<mailto:"))]
    shown = [line for line in lines if not line.startswith(("<tel:", "<mailto:"))]
    for line in shown:
        reader.read(line)
    notices = reader.notices or [NOBODY]
    licences = [Card(notices[max(count - 1, 0)], (it,)) for it, count in reader.licences]
    return Cards((*reader.cards, *licences, *_linked(links, shown, reader)), tuple(reader.parties))


def _linked(links: list[str], shown: list[str], reader: _Reader) -> list[Card]:
    """Links come last, so they may be any party's. The text knows better, if it has them."""
    if not links:
        return []
    text = re.sub(r"(?<=\d)[ ().-]+(?=\d{1,12}(?![\w.]{0,40}@))", "", fold("\n".join(shown)))
    others = {card.party for card in reader.cards} | set(reader.parties)
    others = {it for it in others if it.role not in _VAGUE and not it.is_notice}
    party = NOBODY if not others else others.pop() if len(others) == 1 else UNCLEAR
    found = filter(None, map(read_link, links))
    return [Card(party, (detail,)) for detail in found if detail.key not in text]
