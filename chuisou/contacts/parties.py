"""Whom a few words are about. The word lists are model-written.

The words that a firm uses for itself are few, and so they are listed. Any other words above or
before a detail put it in doubt, whether or not they are known to name a party.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Literal, NamedTuple, TypeAlias

from chuisou.contacts.names import FILLER, NO_NAME, Name, blank, find_names
from chuisou.contacts.places import place_at

Label: TypeAlias = Literal["", "seller", "maker", "other", "aside", "credit"]
"""What introduces a name: 供应商, 厂家, a relation or sentence, any other words, or Powered by."""


class Role(Enum):
    NOBODY = auto()
    WE = auto()
    """联系我们: whoever's page it is."""
    HEAD_OFFICE = auto()
    NAMED = auto()
    """The site's own firm or another, which the name decides."""
    OTHER = auto()
    """A party by its relation to the site's firm: a branch, dealer, customer or web designer."""
    PLACE = auto()
    """Whoever is there."""
    UNCLEAR = auto()


class Party(NamedTuple):
    role: Role
    name: Name = NO_NAME
    is_firm: bool = False
    """The name is in the form of a firm's."""
    label: Label = ""
    is_notice: bool = False
    """It holds the copyright."""


NOBODY, OTHER, UNCLEAR = Party(Role.NOBODY), Party(Role.OTHER), Party(Role.UNCLEAR)

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程"
    "苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝"
)
_PERSON = (
    f"(?:[{_SURNAMES}][一-鿿]{{0,2}}|[一-鿿])(?:先生|女士|小姐|经理|厂长|主任|[总工生](?![一-鿿]))"
)
_OWN_WORDS = re.compile(
    f"{_PERSON}|客户(?:服务|咨询)|技术咨询|大客户|工厂|厂家|厂区|生产|基地|制造|研发|办公室?|注册|"
    "经营|通[讯信]|详细|联[系络]人?|我们|方[式法]|信息|资[讯料]|公司|企业|集团|单位|本厂|全国|全球|"
    "国[内际]|外贸|内[贸销]|出口|统一|免费|付费|小时|全天候?|服务|客服|咨询|销售|营销|市场|业务|"
    "商务|合作|洽谈|售[前后]|订[购货]|购买|询价|报价|垂询|产品|在线|快速|立即|马上|一键|点击|欢迎|"
    "来电|致电|拨打|呼叫|写信|发送|固定|固话|移动|电子|官方|常用|备用|值班|前台|经理|负责人|中心|"
    "邮编|网址|传真|电话|手机号?|号码|[热专]线|[座总]机|邮[箱件]|地址|微信|同号|同步|网易|新浪|阿里云|关注|扫一扫|"
    "扫码|二维码|公众号|留言|首页|当前|位置|所在|现在|地图|"
    "购机|选型|网站地图|设为|加入收藏|隐私政策|法律声明|返回顶部|[一二三]部|贸易部|[部处科请您的与和及或]|"
    r"(?<![a-z])(?:contacts?|us|our|get|in|touch|call|now|free|toll|sales|service|customer|support|"
    r"hot|line|hotline|company|office|factory|export|business|info|information|details|home|"
    r"de?pt|department|manager|main|direct|number|no|general|"
    r"inquiry|enquiry|e|mail|email|tel|phone|mobile|cell|qq|whatsapp|wechat|skype|h|"
    r"m(?:r|rs|s|iss)\.? ?[a-z]+(?: [a-z]+)?)(?![a-z])|[\W\d_]"
)
_PROPERTIES = (
    "联 ?[系络] ?人|负责人|经理|代表人?|法人|邮 ?编|编码|网 ?[址站]|官网|主页|店铺|时间|"
    "主营|产品(?:展示)?|关键[词字]|范围|开户.{0,2}|[账帐税编证]号|"
    "代码|备案号?|路线|公交|微信号?|旺旺|"
    r"qq|msn|skype|whatsapp|wechat|web|website|url|zip|code|p\.?c\.?|"
    "contact|person|manager|attn|hours"
)
# What is said of a party, and names none.
_PROPERTY = re.compile(
    rf"(?<![一-鿿a-z])(?:[一-鿿]{{1,6}}|[a-z]{{1,12}} )?(?:{_PROPERTIES}) ?: ?"
    r"(?:[a-z]+(?: [a-z]+)*|[^ |:]*)(?![^ |])(?: [\d:-]+)?|(?:https?://|www\.)[!-~]+"
)
_MENU = re.compile(
    r"(?:[^|]{2,8}\|){3,}[^|]{0,8}|(?:新闻|人才|客户|工程|成功|荣誉)(?:动态|中心|资讯|招聘|案例|资质)"
)
_WE = re.compile(r"我们|[本我](?:公司|司|厂)|\bus\b")
_NO_HEADING = re.compile(f"{_PERSON}|{_PROPERTIES}|电话|传真|手机|地址|邮箱|tel|fax|[\\d:]")
_HEAD_OFFICE = re.compile(r"总部|总公司|总厂|\bhead ?(?:office|quarters?)\b|\bhq\b")
_RELATION = re.compile(
    "办事处|联络处|代表处|[分子]公司|分[厂部店]|分支|门店|网点|(?:服务|维修)[站点商]|"
    "[经分]销[商处点]|总经销|代理|加盟商|(?:销售|营销|服务)网络|[片大]区|区域|驻[一-鿿]|"
    "客户(?![服咨热])|用户|伙伴|合作(?:单位|[厂企]|商)|顾问|律师|承运|[主承协]办(?!单位)|"
    "技术支[持援]|友情链接|传 ?真$|"
    r"\b(?:branch|dealer|distributor|agent|agenc|partner|representative|subsidiar|fax$)"
)
_REGION = re.compile(
    "(?:华[东南西北中]|[东西][南北]|[南北]方|海外|欧洲|北美|中东|东南亚)(?:地?区)?"
)
_ORGANISATION = re.compile(
    r"[一-鿿a-z]{2}(?:事务所|[协学商]会|[委员]会|[管理监督商]局|[银支]行|大学|学院|物流|快[递运]|"
    r"[速货]运|运输|网络|科技|传媒|互联|工作室|酒店|宾馆|商行|[经营门市]{2}部|平台|商城|(?<![官本])网(?![一-鿿]))"
)
_ENDS_AS_ORGANISATION = re.compile(f"{_ORGANISATION.pattern}$")
_SELLER = re.compile(
    r"(?:供[应货]商|卖家|商家|店铺|商铺|(?:公司|企业|单位)(?:名称)?|主办单位|supplier|seller|"
    r"sold by|company(?: name)?)(?:名称|信息)?[ :|]*$"
)
_MAKER = re.compile(r"(?:厂[家商]|(?:制造|生产)(?:商|企业|单位)|manufacturer)(?:名称)?[ :|]*$")
_SLOGAN = re.compile(
    "[您你]|专[注业]|致力|期待|携手|欢迎|品质|诚信|[\\d十]余?年|领[先导]|值得|首选"
)
_SENTENCE = re.compile("[。;!?]|[一-鿿],[一-鿿]")
_PHRASE = re.compile(r"[a-z][a-z .&'-]*(?![^ |:]):?|[^ |:>»]+(?: ?:)?")
_LONGEST_HEADING = 14


def parties_in(folded: str, original: str) -> Iterator[Party]:
    """In order."""
    if folded.startswith("友情链接:") or _MENU.fullmatch(folded):  # These head nothing.
        return
    text, done = _PROPERTY.sub(_blank_property, folded), 0
    for name, start, end in find_names(text, original):
        before, done = text[done:start], end
        label: Label = "maker" if _MAKER.search(before) else ""
        label = label or ("seller" if _SELLER.search(before) else "")
        others = [] if label and not _RELATION.search(before) else list(_unnamed(before))
        yield from others
        is_told_of = _SENTENCE.search(text) or (others and before.rstrip().endswith(":"))
        if not label and any(map(str.isalnum, FILLER.sub("", before))):
            label = "aside"
        yield Party(Role.NAMED, name, True, "other" if is_told_of else label)
    yield from _unnamed(text[done:])


def _blank_property(found: re.Match[str]) -> str:
    """华南区负责人：… names a party all the same."""
    label = found[0].partition(":")[0]
    is_anothers = _RELATION.search(label) or _REGION.match(label) or place_at(label)[1]
    return found[0] if is_anothers else blank(found)


def is_own_heading(line: str) -> bool:
    """Such as 联系方式 or 商务合作, which start the firm's own details."""
    words = re.sub(r"contact|:$", "", line)
    return bool(line.strip("| ")) and not (_OWN_WORDS.sub("", line) or _NO_HEADING.search(words))


def is_sentence(text: str) -> bool:
    return bool(_SENTENCE.search(text))


def _unnamed(text: str) -> Iterator[Party]:
    if _SENTENCE.search(text):
        yield from _in_sentence(text)
        return
    if _WE.search(text) and not _RELATION.search(text):
        yield Party(Role.WE)
    for phrase in _PHRASE.findall(FILLER.sub(blank, text)):
        if len(phrase) <= (3 if phrase.isascii() else 1) * _LONGEST_HEADING:
            yield from filter(None, [party_of(phrase)])
        else:
            yield from _in_sentence(phrase)


def _in_sentence(text: str) -> Iterator[Party]:
    """The last that it mentions. It may well speak of customers without being about them."""
    text = re.sub("[客用]户|伙伴|技术支[持援]|传真", blank, text)
    text = re.sub("诚[招征][^,。!]{0,12}", blank, text)
    found = [
        (each.end(), party)
        for pattern, party in ((_WE, Party(Role.WE)), (_RELATION, OTHER), (_ORGANISATION, UNCLEAR))
        for each in pattern.finditer(text)
    ]
    if found:
        yield max(found, key=lambda pair: pair[0])[1]


def party_of(phrase: str) -> Party | None:
    """None if it has only words that a firm would use for its own details."""
    if _RELATION.search(phrase):
        return OTHER
    rest = _OWN_WORDS.sub("", _HEAD_OFFICE.sub("", phrase))
    name = Name.of(phrase.rstrip(": "))
    if _ENDS_AS_ORGANISATION.search(name.key):
        return Party(Role.NAMED, name)
    is_place = place_at(rest)[1] >= len(rest.rstrip("办区厂"))
    if _HEAD_OFFICE.search(phrase):
        return Party(Role.HEAD_OFFICE) if is_place else Party(Role.NAMED, Name.of(rest))
    if _SLOGAN.search(phrase):
        return UNCLEAR if _ORGANISATION.search(phrase) else None
    if not rest or (name.key.endswith("事业部") and not place_at(rest)[1]):
        return None
    if _REGION.fullmatch(rest):
        return OTHER
    if is_place:
        return Party(
            Role.PLACE, Name.of(rest), label="maker" if re.search("厂|基地", phrase) else ""
        )
    return Party(Role.UNCLEAR, Name.of(rest))


def may_be_person(party: Party) -> bool:
    return (
        party.role is Role.UNCLEAR and len(party.name.key) <= 3 and party.name.key[0] in _SURNAMES
    )
