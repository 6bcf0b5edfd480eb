"""An example company, to try Custody on."""
