"""The two ways in which a certificate can fail to be accepted."""


class Invalid(Exception):
    """The certificate does not show its statement. The statement may still be true."""


class Unsettled(Exception):
    """A solver gave no answer in its time. This says nothing of the certificate."""


def require(condition: object, otherwise: str) -> None:
    """Refuse the certificate unless the condition holds."""
    if not condition:
        raise Invalid(otherwise)
