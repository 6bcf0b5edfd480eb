#!/usr/bin/env python
"""The `custody` command, for a checkout."""

from governance.site.command import main

if __name__ == "__main__":
    raise SystemExit(main())
