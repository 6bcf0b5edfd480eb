"""The sandbox's own process: a task on standard input, and a line of answer for each query on standard output."""

import resource
import signal
import sys
from functools import cache

import msgspec

from governance.computing.messages import Answer, Failure, Result, Source, Task
from governance.errors import RefusalError

OUT_OF_MEMORY = 3


def main() -> int:
    task = msgspec.json.decode(sys.stdin.buffer.read(), type=Task)
    _limit(resource.RLIMIT_CORE, 0)  # a dump would hold rows
    _limit(resource.RLIMIT_DATA, task.limits.megabytes << 20)  # DuckDB's own limit doesn't bound the process
    try:
        _answer_all(task)
    except MemoryError:
        return OUT_OF_MEMORY
    return 0


def _limit(kind: int, most: int) -> None:
    _, hard = resource.getrlimit(kind)
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def _answer_all(task: Task) -> None:
    from governance.computing.engine import ENGINE, evaluate
    from governance.computing.scans import Scan, Snapshot
    from governance.connectors.iceberg.opening import open_table

    @cache
    def opened(source: Source) -> Snapshot:
        return Snapshot(open_table(source.catalog, task.catalogs[source.catalog], source.identifier), source)

    answer: Answer
    for query in task.queries:
        signal.alarm(task.limits.seconds)  # with no handler, the kernel ends the process, even if its parent has died
        try:
            scans = {(each.schema, each.name): Scan(opened(each), query.columns) for each in query.sources}
            number = evaluate(query.sql, scans, task.limits)
            answer = Result(number=number, engine=ENGINE, files=tuple(opened(each).files for each in query.sources))
        except MemoryError:
            raise
        except RefusalError as error:
            answer = Failure(reason=str(error))
        except Exception as error:  # noqa: BLE001  # its message may hold a row's value, or a catalog's secret
            names = ", ".join(".".join(each.identifier) for each in query.sources)
            answer = Failure(
                reason=f"Reading {names} failed ({type(error).__name__}). Are the files there, and intact?"
            )
        sys.stdout.buffer.write(msgspec.json.encode(answer) + b"\n")
        sys.stdout.flush()


if __name__ == "__main__":
    sys.exit(main())
