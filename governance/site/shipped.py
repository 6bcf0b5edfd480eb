"""Where the top-level `templates/` and `fixtures/` are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE / "data" if (_HERE / "data").is_dir() else _HERE.parents[1]

TEMPLATES = _ROOT / "templates"
FIXTURES = _ROOT / "fixtures"
