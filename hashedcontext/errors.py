"""What the library raises. Every message names the fault and the way out."""


class HashedContextError(Exception):
    """The base of every error below."""


class VaultError(HashedContextError):
    """The vault cannot be opened, read or written."""


class MissingDigest(VaultError, LookupError):
    """No entry has this digest."""


class AmbiguousDigest(VaultError, LookupError):
    """Several entries begin with this prefix."""


class CorruptEntry(VaultError):
    """What the vault holds is not what was stored."""


class RestoreError(HashedContextError, ValueError):
    """A compressed request was altered, so the original cannot be rebuilt."""
