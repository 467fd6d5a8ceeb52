"""Ground states: of published chains, beside enumeration, and of every short pattern."""

import argparse
import time
from itertools import product
from random import Random

import foldminer
from foldminer.bench.instances import published
from foldminer.exact import prove
from foldminer.exact.finds import Collector
from foldminer.exact.listing import collect
from foldminer.lattice import Chain, Conformation, get_lattice, get_model
from foldminer.lattice.bounds import lower_bound
from foldminer.lattice.budget import Budget
from foldminer.thermo.contact_sets import contact_sets
from foldminer.thermo.lookup import ground_states

LENGTHS = {"square": 20, "triangular": 10, "cubic": 14, "fcc": 7, "diamond": 13}
"""On the square and cubic lattices, long enough that HP goes to the searches by cores and faces."""
MODELS = ("hp", "hpc", "hpnx", "hhpnx", "mj1985", "mj1996")
MOST_COMPARED = 20


def count_published(names: list[str]) -> None:
    foldminer.ground_states(published()["2D24"].sequence)  # compile or load the kernels
    for name in names:
        known, began = published()[name], time.process_time()
        first = foldminer.ground_states(known.sequence, lattice=known.lattice, top=1)[0]
        seconds = time.process_time() - began
        print(f"{name}: {first.degeneracy:,} at {first.energy}, {seconds:.2f} s", flush=True)


def check(name: str, count: int) -> None:
    """Three chains in four are HP. Each search starts from a straight chain."""
    lattice, random, wrong = get_lattice(name), Random(name), 0
    began = time.process_time()
    for index in range(count):
        model = get_model("hp" if index % 4 else random.choice(MODELS[1:]))
        length = LENGTHS[name] - (0 if index % 4 else 3)
        shares = [random.uniform(0.6, 1) for _ in model.letters]
        chain = Chain("".join(random.choices(model.letters, shares, k=length)), lattice, model)
        truth = ground_states(contact_sets(length, name), model, chain.classes[None])
        straight = Conformation.from_directions(lattice, lattice.straight(length - 1))
        lowest = prove(chain, straight, Budget()).lower_bound
        found = Collector(length, lowest, MOST_COMPARED)
        collect(chain, lowest, found, Budget())
        folds = {Conformation.from_directions(lattice, one).canonical() for one in found.directions}
        wrong += not (
            lower_bound(chain) <= lowest == truth.energies[0]
            and found.count == truth.degeneracies[0]
            and len(folds) == min(found.count, MOST_COMPARED)
            and {one.energy_units(chain) for one in folds} == {lowest}
        )
    print(
        f"{name}: {wrong} of {count} chains differ, {time.process_time() - began:.0f} s", flush=True
    )


def fold_all(length: int) -> None:
    patterns = ["".join(letters) for letters in product("HP", repeat=length)]
    foldminer.fold("HPPH")  # compile or load the kernels
    began = time.process_time()
    proven = sum(one.optimal for one in foldminer.fold_many(patterns))
    print(f"{proven:,} of {len(patterns):,} proven in {time.process_time() - began:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="benchmarks whose ground states are counted")
    parser.add_argument("--check", nargs="+", default=[], choices=LENGTHS, metavar="LATTICE")
    parser.add_argument("--count", type=int, default=1000, help="chains for each check")
    parser.add_argument("--all", type=int, metavar="LENGTH", help="fold every HP pattern")
    arguments = parser.parse_args()
    if arguments.all:
        fold_all(arguments.all)
    if arguments.names:
        count_published(arguments.names)
    for name in arguments.check:
        check(name, arguments.count)


if __name__ == "__main__":
    main()
