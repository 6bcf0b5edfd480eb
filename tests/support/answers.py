"""The JSON of `trace` and `report`, looked up by datasets' names."""


def labels_in(dataset):
    """A suggestion's level ends in a question mark."""
    listed = dataset["classifications"]
    return {each["column"]: each["level"] + "?" * (each["basis"] == "inferred") for each in listed}


class Answer(dict):
    def dataset(self, name):
        by_alias = [each for each in self["datasets"] if name in (alias["name"] for alias in each["aliases"])]
        (found,) = [each for each in self["datasets"] if each["name"] == name] or by_alias
        return found

    def name(self, dataset_id):
        return next((each["name"] for each in self["datasets"] if each["id"] == dataset_id), None)

    def rows(self, key, name):
        return [row for row in self[key] if row["dataset"] == self.dataset(name)["id"]]

    @property
    def names(self):
        return sorted(each["name"] for each in self["datasets"])

    @property
    def runs(self):
        return sorted(each["run_id"] for each in self["runs"])

    def run(self, run_id):
        (found,) = [each for each in self["runs"] if each["run_id"] == run_id]
        return found

    def owners(self, name):
        return sorted({each["name"] for each in self.dataset(name)["owners"]})

    def labels(self, name):
        return labels_in(self.dataset(name))

    def results(self, name, key="checks"):
        return sorted((each["name"], each["result"]) for each in self.rows(key, name))

    def raised(self, rule):
        """The names of the datasets that a rule is raised on. None stands for no dataset."""
        return {self.name(each["dataset"]) for each in self["findings"] if each["rule"] == rule}

    def finding(self, rule, name):
        (found,) = [each for each in self.rows("findings", name) if each["rule"] == rule]
        return found

    @property
    def columns(self):
        return {(self.name(each["dataset"]), each["column"]): each["influence"] for each in self["columns"]}

    @property
    def edges(self):
        return {(self.name(each["source"]), self.name(each["target"])) for each in self["edges"]}
