import json

import pytest

from governance.ledger.masking import mask_json
from tests.support.events import column_lineage, event, run, schema, table
from tests.support.payloads import entries_in, events_in

PEM = "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----"


def masked(document):
    data = json.dumps(document).encode()
    return json.loads(mask_json(data)[0])


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("mysql://etl:hunter2@db.example.com:3306/shop", "mysql://etl:***@db.example.com:3306/shop"),
        ("postgres:/etl:hunter2@db.example.com", "postgres:/etl:***@db.example.com"),
        ("redis://:hunter2@cache.example.com", "redis://:***@cache.example.com"),
        ("postgres://me@corp:hun@ter/2@db.example.com/x", "postgres://me@corp:***@db.example.com/x"),
        (
            "jdbc:sqlserver://db.example.com;user=etl;password={hun;ter2};x=1",
            "jdbc:sqlserver://db.example.com;user=etl;password=***;x=1",
        ),
        (
            "jdbc:mysql://db.example.com/shop?user=etl&password=hunter2&ssl=1",
            "jdbc:mysql://db.example.com/shop?user=etl&password=***&ssl=1",
        ),
        ("jdbc:oracle:thin:etl/hunter2@db.example.com:1521", "jdbc:oracle:thin:etl/***@db.example.com:1521"),
        ("Server=db;Uid=etl;Pwd=hunter2", "Server=db;Uid=etl;Pwd=***"),
        ("AccountName=a;AccountKey=hunter2==;x=1", "AccountName=a;AccountKey=***;x=1"),
        ("https://a.example.net/c?sv=1&sig=hunter2%3D", "https://a.example.net/c?sv=1&sig=***"),
        ("database.password=hunter2", "database.password=***"),
        ("psql --password hunter2 --host db", "psql --password *** --host db"),
        ("{'login': 'etl', 'password': 'hunter2'}", "{'login': 'etl', 'password': '***'}"),
        ('LoginModule required username="u" password="hunter2";', 'LoginModule required username="u" password="***";'),
        ("Authorization: Bearer hunter2hunter2", "Authorization: Bearer ***"),
        (f"key: {PEM} end", "key: *** end"),
    ],
)
def test_a_credential_inside_text_is_masked(sent, kept):
    assert masked({"note": sent}) == {"note": kept}


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("create user etl password 'hun''ter2'", "create user etl password '***'"),
        ("alter user etl identified by 'hunter2'", "alter user etl identified by '***'"),
        ("copy t from 's3://b' credentials 'aws_secret_access_key=hunter2'", "copy t from 's3://b' credentials '***'"),
        ("select * from dblink('host=db password=hunter2', 'x')", "select * from dblink('host=db password=***', 'x')"),
    ],
)
def test_a_credential_in_sql_is_masked(sent, kept):
    assert masked({"query": sent}) == {"query": kept}


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ({"spark.hadoop.fs.s3a.secret.key": "hunter2"}, {"spark.hadoop.fs.s3a.secret.key": "***"}),
        ({"fs.azure.account.key.a.example.net": "hunter2"}, {"fs.azure.account.key.a.example.net": "***"}),
        (
            {"apiKey": "hunter2", "STRIPE_KEY": "hunter2", "password": 1234},
            dict.fromkeys(("apiKey", "STRIPE_KEY", "password"), "***"),
        ),
        ({"credentials": {"id": "hunter2", "more": ["hunter2"]}}, {"credentials": {"id": "***", "more": ["***"]}}),
        ({"v": [{"value": "hunter2", "name": "GITHUB_TOKEN"}]}, {"v": [{"value": "***", "name": "GITHUB_TOKEN"}]}),
    ],
)
def test_the_value_of_a_secret_looking_key_is_masked(sent, kept):
    assert masked(sent) == kept


@pytest.mark.parametrize(
    "sent",
    [
        {"args": ["--user", "etl", "--password", "hunter2"]},
        {"conf": [["spark.hadoop.fs.s3a.secret.key", "hunter2"]]},
        {"env": [{"Name": "DB_PW", "Value": "hunter2"}]},
        dict.fromkeys(("private_key_base64", "fernet_key", "db_pass", "clientSecretValue", "Cookie"), "hunter2"),
        {"jdbc:postgresql://db/x?password=hunter2": 1},
        {"query": "SET fs.s3a.secret.key=hunter2"},
        {"query": "copy t from 's3://b' SECRET_ACCESS_KEY 'hunter2' SESSION_TOKEN 'hunter2'"},
        {"query": "create table t using jdbc options ('password' 'hunter2', url \"jdbc:x://h?a=1&password=hunter2\")"},
        {"code": 'spark.read.option("password", "hunter2").load()'},
        {"command": "set -e\nexport DB_PASS=hunter2; tool --token 'hunter2'"},
        {"command": "git clone https://ghp_hunter2@git.example.com/a; curl -u etl:hunter2 x; mysql -u etl -phunter2"},
        {"command": "spark-submit --conf spark.hadoop.fs.azure.account.key.a.example.net=hunter2"},
        {"note": "Password = hunter2; X-Api-Key: hunter2 Map(password -> hunter2) <password>hunter2</password>"},
        {"note": "Server=h;Pwd=two hunter2;Uid=a"},
        {"note": "a=postgres://etl:2024#hunter2@h,b=s3a://ID:/hunter2@bucket etl:hunter2@tcp(h:3306)/db"},
        {"note": "[{'name': 'DB_PASSWORD', 'value': 'hunter2'}]"},
        {"deep": [[[[[[[[[[[[{"harmless": [1, 2]}, {"token": "hunter2"}]]]]]]]]]]]]},
    ],
)
def test_credentials_are_found_in_the_forms_that_tools_give_them(sent):
    assert "hunter2" not in json.dumps(masked(sent))


@pytest.mark.parametrize(
    "document",
    [
        table("token=abc/password=x", "abfss://container@account.example.net"),
        {"query": "select \"password\", \"email\" from t where token = 'ETH' and kind in ('secret','public')"},
        {"query": "select case when type='password' then 'reset' end from a join b on a.password=b.password"},
        {"plan": "Join Inner, (a.token=b.token)", "note": "bearer instruments.", "PRIMARY_KEY": "id"},
        {"note": '{"url":"postgres://db:5432","owner":"ops@example.com"}', "columns": ["password", "email"]},
        {"tags": [{"key": "secret", "value": "level 2"}]},
        table("session_key=1/part"),
        table("events/token=abc/part", "kafka://one.example.com:9092,two.example.com:9092/a@b"),
        table("/C:/Users/a@b/secrets.csv", "file:/C:/Users/a@b"),
        table("users", schema=schema("password", "api_key"), columnLineage=column_lineage(password="raw.password")),
        {"query": "select token, 'password' as kind, 'x' from a join b on a.token=b.token where password is null"},
        {
            "tags": [{"key": "secret", "value": "true"}],
            "max_tokens": 100,
            "partition_key": "day",
            "owner": "a@example.com",
        },
    ],
)
def test_what_only_resembles_a_credential_is_kept(document):
    assert masked(document) == document


def test_only_the_secret_is_rewritten_and_the_context_says_where(home):
    before = '{"eventTime":  "2026-03-01T00:00:00Z", "job": {"namespace": "\\u0065tl", "name": "j"}, "env": [1.0, {'
    home.run("ingest", home.file(before + '"p\\u0061ssword": "hunter2", "uri": "x:\\/\\/a:hunter2@h" }]}'))
    (stored,) = events_in(home)
    assert stored.body.decode() == before + '"p\\u0061ssword": "***", "uri": "x://a:***@h" }]}'
    assert stored.context["masked"] == ["env.1.password", "env.1.uri"]


def test_a_new_password_makes_neither_a_new_dataset_nor_a_new_event(home):
    def silver(password):
        return table("silver", f"mysql://etl:{password}@db.example.com:3306")

    home.ingest(run("load1", 1, "raw", silver("hunter1")), run("sum1", 2, silver("hunter2"), "gold"))
    assert home.ingest(run("load1", 1, "raw", silver("hunter3"))).out.startswith("0 events stored")
    assert home.evidence("gold").names == ["gold", "raw", "silver"]
    assert home.evidence("silver", "--namespace", silver("hunter4")["namespace"]).runs == ["load1"]


def test_no_secret_reaches_the_disk_even_from_a_refused_event(home):
    sent = event(
        "load1", "COMPLETE", 1, "raw", table("gold", "mysql://etl:hunter2@db"), facets={"conf": {"token": "hunter2"}}
    )
    result = home.ingest(sent, sent | {"eventTime": "hunter2"}, status=1)
    assert not any(b"hunter2" in each.body for each in entries_in(home))
    assert not any(b"hunter2" in path.read_bytes() for path in home.folder.rglob("*") if path.is_file())
    assert "hunter2" not in result.err
