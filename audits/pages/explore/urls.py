from audits.pages.explore import datasets, jobs, numbers, people, search

routes = [*search.routes, *datasets.routes, *jobs.routes, *numbers.routes, *people.routes]
