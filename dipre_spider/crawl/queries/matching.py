"""Which forms may be submitted, and what belongs in each of their inputs."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, urlsplit

from dipre_spider.crawl.reach.forms import TEXT_KINDS, Control, Form
from dipre_spider.crawl.strategies.relevance import terms
from dipre_spider.extraction.folding import fold
from dipre_spider.task import ANY


def _any_of(words: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])|{chinese}")


_HARMFUL = _any_of(
    "sign ?(?:up|in|out)|log ?(?:in|on|out)|register|registration|join|enrol+|create account|"
    "(?:un)?subscribe|newsletter|buy|purchase|order now|place order|cart|basket|check ?out|pay|payment|"
    "donate|bid|reserve|book now|delete|remove|destroy|erase|purge|cancel",
    "注册|註冊|登录|登入|订阅|訂閱|购买|購買|下单|购物车|结算|支付|付款|删除|刪除|移除|注销",
)
_ORDERS = re.compile(r"\W*order(?:\.\w+)?\W*")
_WRITES = _any_of(
    "send|save|add|post|comment|contact|vote|suggest|update|edit|upload|feedback", "发送|保存|添加|评论|留言"
)
_SEARCHES = _any_of(
    r"[a-z]*search[a-z]*|find|look ?up|query|filter|results?|q|s|kw|wd|keywords?|terms?", "搜|查|检索|檢索"
)
_ARRANGES = _any_of("sort\\w*|order\\w*|dir|direction|view|format|lang|locale|currency", "排序")
_PAGE_SIZE = _any_of("per ?page|page ?size|limit|size|rows|show|num|count", "每页")
_VERBS = {"action", "act", "do", "op", "cmd", "command", "mode", "task", "method"}
_SYNONYMS = [
    set(terms(words))
    for words in (
        "author writer creator 作者 著者",
        "title name 书名 标题 题名 名称",
        "publisher press 出版社",
        "year date published 年份 日期",
        "category genre subject type 分类 类别 类型",
        "city town location place where 城市 地点",
        "company employer organization 公司",
    )
]


def _spaced(*texts: str | None) -> str:
    """Words as code runs them together (addToCart, sign_up), set apart."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", " ".join(filter(None, texts))).lower()


def _deeds(form: Form) -> list[str]:
    """What the form says that it does."""
    action = urlsplit(form.action)
    verbs = [it.value for it in form.of_kind("hidden") if it.name.strip("_").lower() in _VERBS]
    folders = unquote(action.path).strip("/").split("/")
    # A register of members may be searched: /register/search.
    path = folders[-1:] if _SEARCHES.search(_spaced(folders[-1])) else folders
    buttons = [text for button in form.of_kind("submit") for text in (button.label, button.name)]
    verbs += re.findall(rf"(?:^|&)(?:{'|'.join(_VERBS)})=([^&]*)", action.query)
    return [_spaced(text) for text in (*path, *form.names, *verbs, *buttons)]


def is_harmful(form: Form) -> bool:
    """Whether it signs up, buys or deletes, for all that can be told."""
    return bool(form.of_kind("password", "file")) or any(
        _HARMFUL.search(deed) or _ORDERS.fullmatch(deed) for deed in _deeds(form)
    )


def is_named(form: Form, names: Sequence[str]) -> bool:
    """A form is named by its id, its name, or the end of its action."""
    path = urlsplit(form.action).path.rstrip("/")
    ends = [f"/{name.strip('/')}" for name in names if name != ANY]
    return any(name in form.names or name == form.action for name in names) or path.endswith(tuple(ends))


def is_search(form: Form, fields: Sequence[str]) -> bool:
    deeds = " ".join(_deeds(form))
    if form.method != "GET" or form.of_kind("textarea", "email") or _WRITES.search(deeds):
        return False
    inputs = list(inputs_of(form))
    said = _spaced(deeds, form.hints, *(f"{it.name} {it.kind} {it.label}" for it in inputs))
    return bool(_SEARCHES.search(said)) or any(match(control, fields) is not None for control in inputs)


def inputs_of(form: Form) -> Iterator[Control]:
    """The controls that say what is sought."""
    for control in form.of_kind(*TEXT_KINDS, "select"):
        if control.name and not _ARRANGES.search(_spaced(control.name)) and largest_page(control) is None:
            yield control


def largest_page(control: Control) -> str | None:
    """If the control chooses how many results a page has, its largest choice."""
    sizes = [value for value, _ in control.options if value.isdecimal()]
    return max(sizes, key=int) if sizes and _PAGE_SIZE.search(_spaced(control.name, control.label)) else None


def takes_keywords(control: Control) -> bool:
    return _SEARCHES.search(_spaced(control.name, control.kind, control.label)) is not None


def match(control: Control, names: Sequence[str], *, loosely: bool = True) -> int | None:
    """The one of the names that the control's label or name stands for. A box for several of them matches none."""
    label, name = set(terms(_spaced(control.label))), set(terms(_spaced(control.name)))

    def likeness(other: str) -> float:
        words = set(terms(_spaced(other)))
        kin = {word for group in _SYNONYMS if group & words and loosely for word in group}
        same = fold(other) in {fold(control.label).strip(":：*"), fold(control.name)}
        shared = max(len(words & label), 0.9 * len(words & name)) / max(len(words), 1)
        return 2.0 if same else max(shared * (loosely or shared >= 0.9), 0.3 * bool(kin & (label | name)))

    scores = list(map(likeness, names))
    best = max(scores, default=0)
    return scores.index(best) if best and scores.count(best) == 1 else None


def option_for(control: Control, value: str) -> str | None:
    """What to send for a value: itself, or for a list of options the one that spells it."""
    if not control.options:
        return value
    return next((sent for sent, text in control.options if fold(value) in {fold(sent), fold(text)}), None)
