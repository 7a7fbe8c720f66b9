"""A folder with settings, a store and an index, and everything that can be done with one."""

from chuisou.workspace.workspace import Workspace

__all__ = ["Workspace"]
