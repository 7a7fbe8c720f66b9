"""Why a request gets no answer."""


class RefusalError(Exception):
    """`code` names the kind for programs, and the message that tells people."""

    def __init__(self, status: int, code: str, **values: object) -> None:
        super().__init__(code)
        self.status, self.code, self.values = status, code, values
