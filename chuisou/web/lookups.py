"""One page's stored text and its explanation, for the HTML views and the API alike."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from chuisou.errors import InputError
from chuisou.store import Page
from chuisou.urls import absolute
from chuisou.web.refusals import RefusalError
from chuisou.workspace import Workspace
from chuisou.workspace.reports import Explanation

if TYPE_CHECKING:
    from chuisou.search import Hit


class Stored(NamedTuple):
    page: Page
    copies: list[Page]
    similar: list["Hit"]


def stored(workspace: Workspace, url: str) -> Stored:
    if (page := workspace.page(url)) is None:
        raise RefusalError(404, "unknown_page")
    return Stored(page, workspace.copies(url), workspace.related(url) if page.text else [])


def explained(workspace: Workspace, typed: str) -> Explanation:
    # Given anything else, `explain` tries it as a path, which would betray the working folder.
    if workspace.page(typed):
        return workspace.explain(typed)
    typed = typed.strip()
    for url in [typed] if "://" in typed else [f"https://{typed}", f"http://{typed}"]:
        with suppress(InputError):
            if absolute(url):
                return workspace.explain(url)
    workspace.rules()  # If the topic file was at fault and not the address, this says so.
    raise RefusalError(404, "unknown_page")
