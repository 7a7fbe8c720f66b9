"""The errors that Chuisou raises. Each message names the cause, and the remedy if there is one."""


class ChuisouError(Exception):
    """Anything that a user can put right."""


class InputError(ChuisouError):
    """A file, URL, setting or query that cannot be used."""


class WorkspaceError(ChuisouError):
    """A workspace that is missing, busy, damaged or too new."""


class UnavailableError(WorkspaceError):
    """A server that does not answer now, and may later."""
