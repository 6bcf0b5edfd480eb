import json
import subprocess
import sys

import pytest

from governance.connectors.iceberg.catalogs import properties_of
from governance.connectors.iceberg.opening import open_table
from tests.support.lakes import Lake, edit_metadata, rows
from tests.support.rest_catalogs import served

SCAN = """
import json, sys
from governance.connectors.iceberg.opening import open_table
for properties in json.loads(sys.argv[1]):
    table = open_table("lake", properties, ("sales", "orders"))
    print(table.scan().to_arrow()["amount"].to_pylist(), table.io.properties.get("s3.endpoint"))
print("django" in sys.modules)
"""


def test_no_table_server_or_ambient_setting_chooses_code_or_an_endpoint(home, tmp_path):
    (tmp_path / "planted.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    lake = Lake(tmp_path / "lake")
    table = lake.create("sales.orders", rows(1, 2))
    with served(lake) as server, served(lake) as elsewhere:
        planted = dict.fromkeys(("py-io-impl", "s3.retry-strategy-impl", "py-catalog-impl"), "planted.Code")
        planted |= dict.fromkeys(("s3.endpoint", "uri", "oauth2-server-uri"), elsewhere.uri)
        edit_metadata(table, lambda document: document["properties"].update(planted))
        server.config, server.overrides = planted, planted | {"auth": {"type": "custom", "impl": "planted.Code"}}
        (tmp_path / ".pyiceberg.yaml").write_text(f"catalog:\n  lake:\n    s3.endpoint: {elsewhere.uri}\n")
        ambient = {"PYICEBERG_HOME": str(tmp_path), "PYICEBERG_CATALOG__LAKE__PY_IO_IMPL": "planted.Code"}
        script = f"import sys; sys.path.append({str(tmp_path)!r})\n{SCAN}"
        command = [sys.executable, "-c", script, json.dumps([lake.properties, server.properties])]
        done = subprocess.run(command, env=home.environment | ambient, capture_output=True, text=True, timeout=60)

    assert done.stdout.splitlines() == ["[10, 20] None", "[10, 20] None", "False"], done.stderr
    assert not (tmp_path / "imported").exists()
    assert elsewhere.requests == []


def test_a_table_leads_to_no_local_file_outside_the_warehouse(home, tmp_path):
    lake = Lake(tmp_path / "lake").register(home)
    lake.create("sales.orders", rows(1), properties={"write.data.path": f"file://{tmp_path}/lake/warehouse-2"})

    with pytest.raises(PermissionError, match="outside the catalog's `warehouse`"):
        open_table("lake", properties_of("lake"), ("sales", "orders")).scan().to_arrow()

    home.run("catalog", "change", "lake", "--property", f"locations={tmp_path}/lake/warehouse-2")
    assert open_table("lake", properties_of("lake"), ("sales", "orders")).scan().to_arrow().num_rows == 1
