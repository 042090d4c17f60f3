"""The exceptions of braggbench."""


class InputError(ValueError):
    """A file, a flag or an array is wrong. The message names the cause."""


class PortError(RuntimeError):
    """The port is not available, has declined the problem or has failed."""


class Declined(Exception):
    """Raise it in a port's function, with the reason, for a problem that it cannot solve."""
