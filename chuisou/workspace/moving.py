"""Taking a workspace's SQLite store to PostgreSQL."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from chuisou.errors import InputError, WorkspaceError
from chuisou.messages import Message
from chuisou.settings import SETTINGS_FILE, STORE_FILE, Settings, write_settings
from chuisou.store import Store
from chuisou.store.copying import copy_store
from chuisou.workspace.contents import Contents
from chuisou.workspace.writing import sole_writer


def move(folder: Path, settings: Settings, changes: Mapping[str, Any]) -> dict[str, int]:
    """The file stays as it was. Until the copy has committed, so do the settings."""
    own = folder / STORE_FILE
    if not settings.store:
        raise InputError(Message("move_needs_a_store"))
    if not own.exists():
        raise WorkspaceError(Message("no_store_to_move", path=own))
    with sole_writer(folder):
        with closing(Store(own)) as source, closing(Store(settings.store)) as target:
            counts = copy_store(source, target)
        write_settings(folder / SETTINGS_FILE, changes)
        with closing(Contents(folder, settings)) as contents:
            contents.sync(settings, wait=True)
    return counts
