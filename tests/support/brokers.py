from contextlib import contextmanager

from kombu import Connection, Exchange, Queue


@contextmanager
def scratch_queue(broker, name):
    """A queue's name. The queue is deleted afterwards."""
    try:
        yield name
    finally:
        with Connection(broker) as connection:
            queue = Queue(name, Exchange(name), name)(connection.default_channel)
            queue.declare()
            queue.delete()
            queue.exchange.delete()
