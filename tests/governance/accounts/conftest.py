import pytest


@pytest.fixture
def quick_hashes(monkeypatch):
    """For tests that set or try many passwords in this process."""
    monkeypatch.setattr("django.contrib.auth.hashers.PBKDF2PasswordHasher.iterations", 1)
