"""Keeping a workspace's settings, store and index open, and following them as they change."""

import threading
import weakref
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Self

from chuisou.errors import WorkspaceError
from chuisou.files import Watched
from chuisou.messages import Message
from chuisou.settings import SETTINGS_FILE, Settings, read_settings
from chuisou.store import Transaction
from chuisou.workspace.contents import Contents, location
from chuisou.workspace.writing import derive_firms_if_idle, sync_if_idle


class OpenWorkspace:
    """It opens the store on first use, and again if that has been moved or made anew."""

    def __init__(self, folder: str | PathLike[str], *, create: bool = False) -> None:
        """With `create`, a missing workspace is made by the first call that writes to it."""
        self.folder = Path(folder)
        self._settings_file = self.folder / SETTINGS_FILE
        self._settings = Watched(self._settings_file, _settings_if_any)
        self._contents: Contents | None = None
        self._opening = threading.Lock()
        if not create and not self._settings_file.is_file():
            raise WorkspaceError(Message("no_workspace_in_folder", folder=self.folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._contents:
            self._contents.close()

    @property
    def settings(self) -> Settings:
        return self._settings.value() or Settings()

    def _synced(self, *, for_firms: bool = False) -> Contents:
        contents = self._open()
        if contents.lag() != 0:  # After a killed command, or during a running one.
            sync_if_idle(self.folder, contents, self.settings)
        elif for_firms:  # Syncing derives them too.
            derive_firms_if_idle(self.folder, contents.store)
        return contents

    def _reading(self) -> AbstractContextManager[Transaction]:
        return self._open().store.reading()

    def _open(self, settings: Settings | None = None) -> Contents:
        if (settings := settings or self._settings.value()) is None:
            raise WorkspaceError(Message("workspace_not_started", folder=self.folder))
        contents = self._contents
        if (
            contents
            and contents.location == location(settings)
            and not contents.store.is_replaced()
        ):
            return contents
        with self._opening:
            if self._contents is None or self._contents is contents:
                self.close()
                self._contents = Contents(self.folder, settings)
                weakref.finalize(self, self._contents.close)
            return self._contents


def _settings_if_any(path: Path) -> Settings | None:
    return read_settings(path) if path.exists() else None
