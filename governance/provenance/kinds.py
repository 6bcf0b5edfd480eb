"""The kinds of entry that people's acts make. docs/ledger-format.md describes their bodies."""

DECIDED = "dataset.decided"
REQUESTED = "change.requested"
SETTLED = "change.settled"
PARTY = "party.described"
OWNER_RULE = "ownership.ruled"
SYSTEM = "system.described"
POLICY = "policy.changed"
