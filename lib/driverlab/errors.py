"""The errors that carry a message for the user and need no traceback."""


class InputError(ValueError):
    """A file, table or parameter that cannot be used. The message names the cause."""


class DataUnavailable(OSError):
    """A public data file could not be fetched."""


class ChecksumError(RuntimeError):
    """A fetched file is not the one that the manifest describes."""
