"""What `changes.py` adds to a site's pages, anew each week. All of it is model-written."""

import random
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

Noisy = Callable[[str, str, int], str]
"""From a page's HTML, its path and the week to what is served."""

_SLOTS = "inline|after|heading|end|start"

COUNTERS = (
    "浏览次数：{n}",
    "本文已被围观 {n:,} 次",
    "👁 {n}",
    "{n} views",
    "已有{n}位采购商看过",
    "热度({n})",
    "{n}",
    "询盘数量：{few}　成交：{few}笔",
)
CLOCKS = (
    "今天是{now:%Y年%m月%d日} 星期{weekday}",
    "更新时间：{now:%Y-%m-%d %H:%M:%S}",
    "Processed in 0.{n} second(s), {few} queries",
    "{now:%a, %d %b %Y %H:%M}",
    "本站已运行{days}天，您是第{total}位访客",
    "最近有人看过：{few}分钟前",
    "北京 {sky} {few}℃",
)


def text_nodes(tree: LexborHTMLParser) -> Iterator[LexborNode]:
    """Outside links and scripts."""
    skipped = {
        node.mem_id
        for each in tree.css("a, script, style, select, textarea, noscript")
        for node in each.traverse(include_text=True)
    }
    for node in tree.body.traverse(include_text=True):
        if node.is_text_node and node.mem_id not in skipped and node.text().strip():
            yield node


def with_slots(html: str) -> str:
    """With marks after the heading, in and after the longest paragraph, and at both ends."""
    tree = LexborHTMLParser(html)
    if longest := max(text_nodes(tree), key=lambda it: len(it.text().strip()), default=None):
        longest.insert_after("@inline@")
        longest.parent.insert_child("@after@")
    if heading := tree.css_first("h1"):
        heading.insert_after("@heading@")
    tree.body.insert_child("@end@")
    marked = re.sub("<body[^>]*>", r"\g<0>@start@", tree.html or "", count=1)
    marked = marked if heading else marked.replace("@after@", "@heading@@after@")
    return re.sub(f"@({_SLOTS})@", r"<!--@\1-->", marked)


def _summaries(pages: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Each page's title and its longest paragraph."""
    found = {}
    for path, html in pages.items():
        tree = LexborHTMLParser(html)
        title = tree.css_first("title")
        texts = (" ".join(node.text().split()) for node in text_nodes(tree))
        found[path] = title.text().strip()[:24] if title else "", max(texts, key=len, default="")
    return found


def _filled(marked: str, parts: dict[str, str]) -> str:
    return re.sub(f"<!--@({_SLOTS})-->", lambda it: parts.get(it[1], ""), marked)


def _values(rng: random.Random, path: str, week: int) -> dict[str, object]:
    now = datetime.now() - timedelta(7 * (1 - week), rng.randrange(3000))
    return {
        "n": random.Random(path).randrange(3000) + week * rng.randrange(1, 400),
        "few": rng.randrange(1, 40),
        "now": now,
        "weekday": "一二三四五六日"[(now.weekday() + week) % 7],
        "days": 2210 + 7 * week,
        "total": 880_412 + 9_137 * week,
        "sky": ("晴", "多云")[week],
    }


def counters_and_sidebars(pages: dict[str, str], news: list[str], seed: int) -> Noisy:
    """Each site has its own wordings, kinds of list and places for them."""
    summaries, style = _summaries(pages), random.Random(seed)
    counter, inline, clock = *style.sample(COUNTERS, 2), CLOCKS[seed % len(CLOCKS)]
    places = [style.choice(("after", "end", "start")) for _ in range(3)]
    box = style.choice(('<div class="sidebar">{}</div>', "<div>{}</div>", "<aside>{}</aside>"))
    heading = style.choice(("<h3>相关产品</h3>", "<b>猜你喜欢</b>", ""))

    def noisy(html: str, path: str, week: int) -> str:
        rng = random.Random(f"{seed} {path} {week}")
        values = _values(rng, path, week)
        others = [(it, *map(escape, summaries[it])) for it in rng.choices(list(summaries), k=7)]
        lists = (
            (f'<li><a href="{url}">{title}</a></li>' for url, title, _ in others[:5]),
            (f"<li>{title}</li>" for _, title, _ in others[:4]),
            (f'<li><a href="{u}">{t}</a><p>{text[:50]}...</p></li>' for u, t, text in others[:3]),
            (f"<li>{escape(text[:40])}…</li>" for text in rng.sample(news, 3)),
            (
                f'<li><a href="{url}"><img src="a.jpg">{title}</a><p>￥{len(text) * 7}.00</p></li>'
                for url, title, text in others[: rng.randrange(2, 6)]
            ),
        )
        (back, back_title, _), (on, on_title, _) = others[5:]
        parts = dict.fromkeys(("after", "end", "start"), "")
        parts[places[0]] += box.format(f"{heading}<ul>{''.join(lists[seed % len(lists)])}</ul>")
        parts[places[1]] += f"<div>{clock.format(**values)}</div>"
        parts[places[2]] += (
            f'<p>上一篇：<a href="{back}">{back_title}</a></p>'
            f'<p>下一篇：<a href="{on}">{on_title}</a></p>',
            f"<p>前一个产品：{back_title}</p><p>后一个产品：{on_title}</p>",
        )[seed % 2]
        parts["heading"] = f"<div>{counter.format(**values)}</div>"
        parts["inline"] = f"（{inline.format(**values)}）" * (seed % 3 == 0)
        return _filled(html, parts)

    return noisy


def new_template(pages: dict[str, str], news: list[str], seed: int) -> Noisy:
    """As the above. Then what most pages share is replaced, and the classes and titles too."""
    usual, summaries = counters_and_sidebars(pages, news, seed), _summaries(pages)
    texts = [{it.text().strip() for it in text_nodes(LexborHTMLParser(h))} for h in pages.values()]
    shared = {
        it for it in set().union(*texts) if sum(it in t for t in texts) >= 0.8 * len(texts) > 3
    }

    def noisy(html: str, path: str, week: int) -> str:
        if not week:
            return usual(html, path, week)
        tree, title = LexborHTMLParser(usual(html, path, week)), escape(summaries[path][0])
        for node in [it for it in text_nodes(tree) if it.text().strip() in shared]:
            if not node.parent.css_matches("td, th, td *"):
                node.decompose()
        for each in tree.css("[class], [id]"):
            each.attrs["class"], each.attrs["id"] = "c", ""
        top = (
            "<header><p>匠心制造，服务全球客户。</p>"
            '<nav><a href="/">首页</a> <a href="/p">产品中心</a>'
            f"</nav></header><div>您正在浏览：{title}</div><div>产品详情</div>"
        )
        bottom = (
            f"<div>对{title[:10]}感兴趣？欢迎留言，我们将在24小时内回复。</div>"
            "<footer>全国服务热线：400-000-1234<br>© 2027 保留所有权利</footer>"
        )
        page = re.sub("<body[^>]*>", lambda it: f"{it[0]}{top}<main>", tree.html or "", count=1)
        return page.replace("</body>", f"</main>{bottom}</body>").replace(
            "</title>", " | 官网</title>"
        )

    return noisy


def portal(pages: dict[str, str], news: list[str], seed: int) -> Noisy:
    """A portal's widgets, around each page and in it."""
    titles = [title for title, _ in _summaries(pages).values()]
    heads = [escape(text[: 14 + at % 9]) for at, text in enumerate(news)]
    slogans = ("诚信为本，质量第一", "开工大吉，欢迎询盘", "关注公众号，领取选型手册", "厂家直销")

    def noisy(html: str, path: str, week: int) -> str:
        rng, day = random.Random(f"{path}/{seed}/{week}"), datetime.now() - timedelta(7 - 7 * week)
        seen = random.Random(path).randrange(20, 20_000) + week * rng.choice((0, 3, 17, 240, 1900))
        shown = f"{seen / 10_000:.1f}w" if seen > 9_999 else seen
        first = 40 * seed + 2 * (1 - week) + len(path) % 3 * 10
        ranks = "".join(
            f"<tr><td>{rank}</td><td><a href='/hot'>{escape(title)}</a></td>"
            f"<td>{rng.randrange(900)}</td></tr>"
            for rank, title in enumerate(rng.choices(titles, k=4), 1)
        )
        latest = "".join(
            f"<dd>[{day - timedelta(at):%m-%d}] {heads[first + at]}</dd>" for at in range(5)
        )
        buyers = "".join(
            f"<p>{rng.choice('赵钱孙李周吴')}先生（{rng.choice(('杭州', '佛山', '沈阳', '临沂'))}）"
            f"{rng.randrange(1, 59)}分钟前询价</p>"
            for _ in range(2)
        )
        tags = " / ".join(escape(title[:6]) for title in rng.choices(titles, k=4))
        widgets = (
            f"<div class='box'><h4>本周排行</h4><table>{ranks}</table></div>",
            f"<dl><dt>行业快讯</dt>{latest}</dl>",
            f"<section>{buyers}</section>",
            f"<div>大家都在搜 {tags}</div>",
        )
        return _filled(
            html,
            {
                "start": f"<div>{rng.choice(slogans)}</div><span>{day:%Y/%m/%d} {day:%A}</span>",
                "heading": f"<small>被翻阅{shown}回 · 赞{seen // 50} · {day:%m.%d}刷新</small>",
                "inline": f" [第{seen}位读者]" * (seed % 2),
                "after": widgets[seed % 4],
                "end": f"{widgets[(seed + 1) % 4]}<p>Request {rng.getrandbits(48):012x} "
                f"served by node-{rng.randrange(4)} in {rng.randrange(90)} ms</p>",
            },
        )

    return noisy


def shop(pages: dict[str, str], news: list[str], seed: int) -> Noisy:
    """Written last, to measure noise that the rules were not made for."""
    summaries = list(_summaries(pages).items())

    def noisy(html: str, path: str, week: int) -> str:
        rng, now = random.Random(f"{week}:{path}:{seed}"), datetime.now() - timedelta(3 - 3 * week)
        total = 100 * len(html) % 7919 + week * rng.randrange(1, 60)
        picks = rng.choices(summaries, k=rng.randrange(3, 7))
        cards = "".join(
            f'<div class="item"><a href="{url}">{escape(title)}</a>'
            f"<span>已售{rng.randrange(500)}台</span><em>{escape(text[:18])}</em></div>"
            for url, (title, text) in picks
        )
        questions = "".join(
            f"<p>问：{escape(rng.choice(news)[:20])}？ <i>{rng.randrange(9)}个回答</i></p>"
            for _ in range(2)
        )
        links = " | ".join(f'<a href="{url}">{escape(title[:10])}</a>' for url, (title, _) in picks)
        sides = (
            f'<div id="right"><div class="hd">店长推荐</div>{cards}</div>',
            f"<fieldset><legend>热门问答</legend>{questions}</fieldset>",
            f"<p>延伸阅读 {links}</p>",
        )
        tallies = (
            f"<p>This page has been read {total} times since launch.</p>",
            f"<p>今日 {rng.randrange(40)} ／ 昨日 {rng.randrange(40)} ／ 累计 {total}</p>",
            f"<table><tr><td>人气值</td><td>{total}</td></tr>"
            f"<tr><td>缓存于</td><td>{now:%y-%m-%d %H:%M}</td></tr></table>",
            f"<p>这篇介绍写得不错，共有{total}名网友觉得有用。</p>",
        )
        greeting = rng.choice(("早上好", "下午好", "夜深了"))
        left = f"距离促销结束还剩{9 - 3 * week}天{rng.randrange(24)}小时"
        return _filled(
            html,
            {
                "start": f"<div>{greeting}，游客{rng.randrange(10**6)}！{left}</div>",
                "heading": tallies[seed % 4],
                "after": sides[seed % 3] * (seed % 2),
                "end": f"{sides[(seed + 1) % 3]}<div>页面生成于 {now:%c}</div>",
            },
        )

    return noisy


NOISES = {
    "counters": counters_and_sidebars,
    "template": new_template,
    "portal": portal,
    "shop": shop,
}
