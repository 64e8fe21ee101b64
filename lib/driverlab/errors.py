"""The errors that carry a message for the user and need no traceback."""


class InputError(ValueError):
    """A file, table or parameter that cannot be used. The message names the cause."""


class DataUnavailable(OSError):
    """A public data file could not be fetched."""


class HostUnreachable(DataUnavailable):
    """The source of the public data does not answer at all. Only this allows a run on simulated data."""


class ChecksumError(RuntimeError):
    """A fetched file is not the one that the manifest describes."""


# The command line answers these with one line, and exit status 2. OSError is a full or read-only disk.
REFUSALS = (InputError, DataUnavailable, ChecksumError, OSError)
