"""What an anchor text says of its link, apart from the topic. The wordings are model-written."""

import re
from enum import Enum, auto
from functools import lru_cache

_HEADLINE_BYTES = 30  # Ten Chinese characters, or five English words.


class Role(Enum):
    CONTACTS = auto()
    OTHER_SITES = auto()
    """A page of links, members or partners."""
    NEXT_PAGE = auto()
    HEADLINE = auto()
    """Long enough to name its subject."""
    LABEL = auto()


_WORDINGS = {
    Role.CONTACTS: r"\W*(?:[联聯][系络絡繫](?:我[们們]|方式)|contact(?: us)?)[\W a-z]*",
    Role.OTHER_SITES: r"\W*(?:(?:友情|相[关關]|合作)(?:[链鏈连連][接结結]|[网網]站|[伙夥]伴)"
    r"|(?:[会會][员員]|企[业業]|[厂廠]商|供[应應]商)(?:[单單]位|名[录錄])|[网網]址[导導]航"
    r"|links|partners)\W*",
    Role.NEXT_PAGE: r"\W*(?:[下后後]一?[页頁]|next(?: page)?|\d{1,3})\W*|[>›»]+",
}
_WORDING = re.compile("(?i)" + "|".join(f"(?P<{r.name}>{each})" for r, each in _WORDINGS.items()))


@lru_cache(maxsize=1 << 16)
def role_of(anchor: str) -> Role:
    if (found := _WORDING.fullmatch(anchor)) and found.lastgroup:
        return Role[found.lastgroup]
    return Role.HEADLINE if len(anchor.encode()) >= _HEADLINE_BYTES else Role.LABEL
