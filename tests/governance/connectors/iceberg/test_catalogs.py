import sys
import threading

from tests.support.lakes import Lake, rows
from tests.support.rest_catalogs import served


def test_settings_that_name_code_hold_a_secret_or_read_other_variables_are_refused(home):
    for pair, reason in {
        "py-io-impl=os.system": "would choose code",
        "py-catalog-impl=os.system": "would choose code",
        "auth.impl=os.system": "would choose code",
        "s3.signer=x": "not one that Custody uses",
        "token=hunter2": "holds a secret",
        "credential=id:hunter2${CUSTODY_CATALOG_A}": "holds a secret",
        "header.X-Api-Key=hunter2": "holds a secret",
        "s3.proxy-uri=http://me:hunter2@127.0.0.1:1": "holds a secret",
        "token=${DATABASE_URL}": "only variables of the form",
        "header.X-Note=${CUSTODY_OIDC_CLIENT_SECRET}": "only variables of the form",
        "type=sql": "starts with sqlite:///",
        "type=in-memory": "The types are",
        "timeout=0": "number of seconds",
        "warehouse=a\0": "printable",
        "hunter2": "key=value",
    }.items():
        said = home.run("catalog", "add", "c", "--property=uri=http://127.0.0.1:1", f"--property={pair}", status=2).err
        assert reason in said, pair
        assert "hunter2" not in said
    assert home.run("catalog", "list").out == ""


def test_a_secret_comes_from_the_environment_and_is_never_shown(home, tmp_path, monkeypatch):
    lake = Lake(tmp_path / "lake")
    lake.create("sales.orders", rows(1))
    lake.create("sales.emea.returns")
    with served(lake) as server:
        server.token = "right-one"
        lake.register(home, properties=server.properties | {"token": "${CUSTODY_CATALOG_LAKE}"})
        assert "CUSTODY_CATALOG_LAKE is not set" in home.run("catalog", "test", "lake", status=1).err

        monkeypatch.setenv("CUSTODY_CATALOG_LAKE", "wrong-one")
        said = home.run("catalog", "test", "lake", status=1).err
        assert "Not accepted" in said
        assert "wrong-one" not in said

        home.run("catalog", "change", "lake", "--unset=token", "--property=credential=me:${CUSTODY_CATALOG_LAKE}")
        assert "lists 2 tables" in home.run("catalog", "test", "lake").out
        assert any(b"client_id=me&client_secret=wrong-one" in body for _, _, body in server.requests)

    assert "-one" not in home.run("catalog", "list").out
    home.run("catalog", "remove", "lake")
    assert "no catalog 'lake'" in home.run("catalog", "test", "lake", status=2).err


def test_a_failed_connection_names_its_cause(home, tmp_path, monkeypatch):
    def failure(*options):
        home.run("catalog", "change", "lake", *options)
        return home.run("catalog", "test", "lake", status=1).err

    lake = Lake(tmp_path / "lake").register(home)
    lake.create("sales.orders")
    assert "no namespace 'sale'" in failure("--only=sale")
    assert "outside the catalog's `warehouse`" in failure("--all", "--unset=warehouse")
    assert "one that it has: 'lake'" in failure("--property=catalog-name=other")
    assert "no database file" in failure(f"--property=uri=sqlite:///{tmp_path}/typo.db")
    assert not (tmp_path / "typo.db").exists()
    with served(lake) as server:
        assert "option 'plugin'" in failure(f"--property=uri=postgresql://127.0.0.1:{server.server_port}/a?plugin=b")
        server.answers["/config"] = (302, "", ("Location", f"{server.uri}/elsewhere"))
        assert "redirect" in failure(f"--property=uri={server.uri}")
        server.answers["/config"] = (released := threading.Event()).wait
        assert "timed out" in failure("--property=timeout=0.1")
        released.set()

        monkeypatch.setitem(sys.modules, "boto3", None)
        monkeypatch.setitem(sys.modules, "thrift", None)
        assert "custody[hive]" in failure(f"--property=uri=thrift://127.0.0.1:{server.server_port}")
        assert "custody[glue]" in failure(
            "--unset=uri", "--property=type=glue", f"--property=glue.endpoint={server.uri}"
        )
