from contextlib import closing
from itertools import chain, count, islice
from threading import Event

import pytest

from foldminer.errors import OptionError
from foldminer.options import FoldOptions
from foldminer.runner.ordering import fold_records, run_in_order
from foldminer.runner.threads import Threads
from foldminer.sequences import as_records
from tests.runner.support import random_sequences, wait_until


@pytest.fixture
def workers():
    with closing(Threads(2)) as threads:
        yield threads


def in_order(tasks, workers, shelf):
    return chain.from_iterable(run_in_order(tasks, workers, shelf))


def giving(value):
    return lambda stop: value


def test_early_results_wait_on_the_shelf_until_their_turn(workers):
    shelf = {}

    def slow(stop):
        wait_until(lambda: len(shelf) == 2, 20)
        return "a"

    results = in_order(enumerate([slow, giving("b"), giving("c")]), workers, shelf)
    assert next(results) == "a"
    assert shelf == {1: "b", 2: "c"}
    assert list(results) == ["b", "c"]
    assert not shelf


def test_what_is_on_the_shelf_is_not_done_again(workers):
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
    records, options = as_records(random_sequences(12)), FoldOptions(effort=0.1)
    alone = list(fold_records(records, options))
    assert [folds[0].id for folds in alone] == [record.id for record in records]
    assert list(fold_records(records[::-1], options, threads=3)) == alone[::-1]


def test_no_threads_is_a_usage_error():
    with pytest.raises(OptionError, match="threads"):
        list(fold_records([], FoldOptions(), threads=0))
