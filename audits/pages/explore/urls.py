from audits.pages.explore import datasets, numbers, people, search

routes = [*search.routes, *datasets.routes, *numbers.routes, *people.routes]
