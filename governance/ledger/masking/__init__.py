"""Taking credentials out of an event before it becomes permanent.

Only the values that hold a credential are rewritten; every other byte stays as it was sent. Each secret
becomes the same `***`, so a dataset keeps its identity when its password changes.
"""

from governance.ledger.masking.documents import mask_json
from governance.ledger.masking.text import mask_name

__all__ = ["mask_json", "mask_name"]
