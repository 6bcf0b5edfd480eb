import json
from copy import deepcopy

from tests.governance.connectors.test_dbt import NAMESPACE, REVENUE, artifact, imported, target

TOTAL, FACTS = "metric.shop.total_revenue", "semantic_model.shop.revenue_facts"
CUSTOMERS = "shop.silver.silver_customers"


def where(template):
    return {"where_filters": [{"where_sql_template": template}]}


def manifest_with(hour=9, **metrics):
    """Each keyword is a metric, with the fields in which it differs from total_revenue."""
    manifest = artifact("manifest")
    manifest["metadata"]["generated_at"] = f"2026-12-25T{hour:02}:00:00Z"
    facts = manifest["semantic_models"][FACTS]
    facts["entities"] = [{"name": "customer", "type": "foreign", "expr": "buyer"}]
    facts["measures"].append({"name": "big", "agg": "sum", "expr": "case when orders > 9 then revenue else 0 end"})
    manifest["semantic_models"]["semantic_model.shop.customers"] = deepcopy(facts) | {
        "name": "customers",
        "unique_id": "semantic_model.shop.customers",
        "depends_on": {"nodes": ["model.shop.silver_customers"]},
        "primary_entity": None,
        "entities": [{"name": "customer", "type": "primary", "expr": "customer_id"}],
        "measures": [],
        "dimensions": [{"name": "land", "type": "categorical", "expr": "upper(country)"}],
    }
    for name, fields in metrics.items():
        key = f"metric.shop.{name}"
        manifest["metrics"][key] = manifest["metrics"][TOTAL] | {"name": name, "unique_id": key} | fields
    return manifest


def definitions(home):
    return {each["name"]: each["definition"] for each in json.loads(home.run("metric", "list", "--json").out)}


def test_each_kind_of_metric_gets_its_formula_and_columns_or_says_what_it_cannot_tell(home):
    total, big = {"name": "total_revenue"}, {"name": "big"}
    last_month = total | {"alias": "before", "offset_window": {"count": 1, "granularity": "month"}}
    manifest = manifest_with(
        big={"type_params": {"measure": big}},
        german={"filter": where("{{ Dimension('customer__land') }} = 'DE'")},
        bare={"filter": where("country = 'DE'")},
        share={"type": "ratio", "type_params": {"numerator": big, "denominator": total}},
        growth={"type": "derived", "type_params": {"expr": "total_revenue - before", "metrics": [total, last_month]}},
        ytd={"type": "cumulative", "type_params": {"measure": {"name": "revenue"}, "grain_to_date": "year"}},
        circle={"type": "derived", "type_params": {"expr": "circle", "metrics": [{"name": "circle"}] * 2}},
        funnel={"type": "conversion"},
    )
    assert "9 metrics: 9 new" in imported(home, manifest=manifest).out
    found = definitions(home)
    columns = {
        name: {each["name"]: (each["columns"], each["row_columns"]) for each in metric["sources"]}
        for name, metric in found.items()
    }
    assert columns["big"] == columns["share"] == {REVENUE: (["revenue"], ["orders", "revenue_date"])}
    assert columns["german"] == {
        REVENUE: (["revenue"], ["buyer", "revenue_date"]),
        CUSTOMERS: ([], ["country", "customer_id"]),
    }
    assert [found[each]["formula"] for each in ("german", "growth", "ytd")] == [
        "sum(revenue) where ({{ Dimension('customer__land') }} = 'DE')",
        "total_revenue - before, with total_revenue = (sum(revenue)) and before = (sum(revenue), offset by 1 month)",
        "sum(revenue), cumulative over the year to date",
    ]
    assert {name: each["untraced"] for name, each in found.items() if each["untraced"]} == {
        "bare": ["the filter country = 'DE'"],
        "circle": ["the metric circle"],
        "funnel": ["the conversion metric funnel"],
    }
    home.run("metric", "define", "bare", "--definition=Only new words", "--reason=Clearer")
    assert home.evidence("--metric=bare").raised("column-gap") == {None}
    assert "tells no dataset of 'circle'" in home.run("trace", "--metric=circle", status=2).err
    assert "9 metrics: 0 new" in imported(home, manifest=manifest).out


def test_a_persons_definition_outranks_a_manifests_until_it_is_withdrawn(home):
    imported(home, manifest=manifest_with(6, net={"config": {"meta": {"owner": "finance", "unit": "EUR"}}}))
    metric = home.show("--metric=net")
    assert (metric["definition"]["unit"], [each["name"] for each in metric["owners"]]) == ("EUR", ["finance"])
    home.run("metric", "define", "net", "--definition=Ours", "--since=2026-12-25T07:00Z", "--reason=Agreed")
    imported(home, manifest=manifest_with(8, net={"description": "Theirs"}))
    assert definitions(home)["net"]["definition"] == "Ours"
    home.run("metric", "withdraw", "net", "--since=2026-12-25T09:00Z", "--reason=It is in dbt now")
    assert definitions(home)["net"]["definition"] == "Theirs"
    imported(home, manifest=manifest_with(10))
    assert [home.show("--metric=net", f"--at=2026-12-25T{each}Z")["status"] for each in ("09:30", "10:30")] == [
        "in force",
        "ended",
    ]


def test_a_malformed_metric_is_named_and_nothing_is_imported(home):
    folder = target(home, manifest=manifest_with(odd={"type_params": {"measure": 7}}))
    refused = home.run("import", "dbt", folder, "--namespace", NAMESPACE, status=1)
    assert ("'metric.shop.odd' is not as dbt writes it" in refused.err, definitions(home)) == (True, {})
    assert "No dataset is called" in home.run("show", REVENUE, status=2).err
