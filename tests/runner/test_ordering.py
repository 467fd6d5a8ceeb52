from contextlib import closing
from itertools import chain, count, islice
from threading import Event

import pytest

from foldminer import fold_many
from foldminer.errors import OptionError
from foldminer.runner.ordering import run_in_order
from foldminer.runner.threads import Threads
from tests.runner.support import random_sequences, wait_until


@pytest.fixture
def workers():
    with closing(Threads(2)) as threads:
        yield threads


def in_order(tasks, workers, waiting):
    return chain.from_iterable(run_in_order(tasks, workers, waiting))


def giving(value):
    return lambda stop: value


def test_early_results_wait_until_their_turn(workers):
    waiting = {}

    def slow(stop):
        wait_until(lambda: len(waiting) == 2, 20)
        return "a"

    results = in_order(enumerate([slow, giving("b"), giving("c")]), workers, waiting)
    assert next(results) == "a"
    assert waiting == {1: "b", 2: "c"}
    assert list(results) == ["b", "c"]
    assert not waiting


def test_what_is_waiting_is_not_done_again(workers):
    tasks = enumerate([giving("a"), giving("again"), giving("c")])
    assert list(in_order(tasks, workers, {1: "b"})) == ["a", "b", "c"]


def test_a_failure_comes_after_the_results_before_it(workers):
    failed = Event()

    def failing(stop):
        failed.set()
        raise ZeroDivisionError

    results = in_order(enumerate([lambda stop: failed.wait(20), failing]), workers, {})
    assert next(results) is True
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_an_endless_input_is_read_only_a_little_ahead(workers):
    numbers = count()
    tasks = ((number, giving(number)) for number in numbers)
    assert list(islice(in_order(tasks, workers, {}), 500)) == list(range(500))
    assert next(numbers) < 600


def test_closing_tells_running_tasks_to_give_up(workers):
    running = workers.submit(lambda stop: stop.wait(20))
    wait_until(running.running)
    workers.close()
    assert running.result() is True


def test_folds_depend_on_neither_threads_nor_order():
    sequences = random_sequences(12)
    alone = fold_many(sequences, effort=0.1)
    assert [fold.id for fold in alone] == list(sequences)
    assert fold_many(dict(reversed(sequences.items())), effort=0.1, threads=3) == alone[::-1]


def test_no_threads_is_a_usage_error():
    with pytest.raises(OptionError, match="threads"):
        fold_many([], threads=0)
