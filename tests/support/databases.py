"""Throw-away PostgreSQL databases."""

import secrets
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg


def name_in(url):
    return urlsplit(url).path[1:]


@contextmanager
def scratch_database(server, template=None):
    """The URL of a new database on `server`, or an empty string, which means SQLite, if there is no server."""
    if not server:
        yield ""
        return
    name = f"custody_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        source = name_in(template) if template else "template0 ENCODING 'UTF8'"
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {source}")
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
