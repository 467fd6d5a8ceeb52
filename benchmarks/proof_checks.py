"""Check the bounds and the exact search against unpruned enumeration, on seeded chains.

Each search starts from a straight chain, so it has to find the optimum as well as prove it.
The two searches for square HP are also checked singly, and against each other on longer chains.
"""

import argparse
import random
from collections import Counter

import networkx as nx
import numpy as np

import foldminer
from foldminer.api.landscapes import designing_sequences
from foldminer.exact import prove
from foldminer.exact.cores.search import CoreSearch
from foldminer.exact.faces.search import FaceSearch, Overflow
from foldminer.lattice import Chain, Conformation, get_lattice, get_model
from foldminer.lattice.bounds import lower_bound
from foldminer.lattice.budget import Budget
from foldminer.runner.race import first_result
from foldminer.thermo.contact_sets import ContactSets, contact_sets
from foldminer.thermo.lookup import ground_states

OTHER_MODELS = ("hp", "hpc", "hpnx", "hhpnx", "mj1985", "mj1996")
OTHER_LENGTHS = {"square": 16, "triangular": 12, "cubic": 12, "fcc": 8}
# Pieces that fold well alone, and lone H, which together favour folds with several cores.
PIECES = ("HPPH", "HHPPHH", "HPPHPPH", "HPHPPHPH", "PHP", "HP", "HPHP", "PP", "PPP")


def square_patterns(length: int, count: int, rng: random.Random) -> list[str]:
    patterns = []
    for share in (0.08, 0.25, 0.4, 0.5, 0.65, 0.92):
        patterns += ["".join(rng.choices("HP", (share, 1 - share), k=length)) for _ in range(count)]
    patterns += ["".join(rng.choices(PIECES, k=length))[:length] for _ in range(4 * count)]
    palindromes = [one[: length // 2] + one[(length - 1) // 2 :: -1] for one in patterns[::10]]
    return patterns + palindromes


def count_cores(chain: Chain, fold: Conformation) -> int:
    """Clusters of H that hold a contact."""
    is_h = np.array([letter == "H" for letter in chain.pattern])
    contacts = fold.contacts[is_h[fold.contacts].all(axis=1)].tolist()
    graph = nx.Graph(contacts)
    graph.add_edges_from((i, i + 1) for i in np.flatnonzero(is_h[1:] & is_h[:-1]).tolist())
    touching = {first for first, _ in contacts}
    return sum(bool(part & touching) for part in nx.connected_components(graph))


def check(patterns: list[str], lattice_name: str, model_name: str) -> bool:
    lattice, model, length = get_lattice(lattice_name), get_model(model_name), len(patterns[0])
    chains = [Chain(pattern, lattice, model) for pattern in patterns]
    optima = enumerated_optima(patterns, lattice_name, model_name)
    straight, tally = Conformation(lattice, lattice.letters[0] * (length - 1)), Counter[str]()
    for chain, optimum in zip(chains, optima, strict=True):
        fold, bound = prove(chain, straight, Budget())
        if not (is_fold(chain, fold, optimum) and lower_bound(chain) <= bound == optimum):
            tally["wrong"] += 1
            print(f"WRONG: {chain.pattern}: {bound} for {optimum}")
        tally["cores"] += model_name == "hp" and count_cores(chain, fold) > 1
    print(
        f"{lattice_name} {model_name} {length}: {len(chains)} chains, {tally['wrong']} wrong, "
        f"{tally['cores']} with separate cores",
        flush=True,
    )
    return not tally["wrong"]


def check_separate_clusters(patterns: list[str]) -> bool:
    """Few optima have separate clusters, so also ask each chain for its best fold that has."""
    sets, wrong, asked = contact_sets(len(patterns[0]), "square"), 0, 0
    for pattern in (pattern for pattern in patterns if "HP" in pattern.strip("P")):
        chain = Chain(pattern, sets.lattice, get_model("hp"))
        group = group_of(pattern)
        search, energy = CoreSearch(chain, group, 1, Budget()), best_separated(sets, group)
        lower, same = (first_result(search.stray_tasks(energy + k), Budget(), 1) for k in (-1, 0))
        wrong += lower is not None or same is None or same.energy_units(chain) != energy
        asked += 1
    print(f"best folds with separate clusters, {sets.length}: {asked} chains, {wrong} wrong")
    return not wrong


def group_of(pattern: str) -> int:
    return sum(1 << index for index, letter in enumerate(pattern) if letter == "H")


def check_each_search(patterns: list[str], optima: list[int], title: str) -> bool:
    """Each search must find no fold below the optimum, and a true one at it."""
    tally = Counter[str]()
    for pattern, optimum in zip(patterns, optima, strict=True):
        chain = Chain(pattern, get_lattice("square"), get_model("hp"))
        for kind in (CoreSearch, FaceSearch) if optimum else ():
            search = kind(chain, group_of(pattern), 1, Budget())
            energies = range(lower_bound(chain), optimum + 1)
            *lower, found = (first_result(search.tasks(energy), Budget(), 1) for energy in energies)
            if any(isinstance(result, Overflow) for result in (*lower, found)):
                tally["overflowed"] += 1
            elif any(lower) or not (found and is_fold(chain, found, optimum)):
                tally["wrong"] += 1
                print(f"WRONG: {kind.__name__} on {pattern}")
    print(
        f"each search on {title}: {len(patterns)} chains, {tally['wrong']} wrong, "
        f"{tally['overflowed']} too wide for the region",
        flush=True,
    )
    return not tally["wrong"]


def check_long_chains(count: int, rng: random.Random) -> bool:
    """Beyond enumeration, whichever search gave the optimum must have the other agree."""
    patterns = ["".join(rng.choices("HP", k=rng.randint(26, 38))) for _ in range(count)]
    optima = [int(foldminer.fold(pattern, exact=True, effort=0.1).energy) for pattern in patterns]
    return check_each_search(patterns, optima, "26 to 38 residues")


def is_fold(chain: Chain, fold: Conformation, energy: int) -> bool:
    return len(np.unique(fold.points, axis=0)) == len(chain) and fold.energy_units(chain) == energy


def enumerated_optima(patterns: list[str], lattice: str = "square", model: str = "hp") -> list[int]:
    chains = [Chain(pattern, get_lattice(lattice), get_model(model)) for pattern in patterns]
    sets, classes = contact_sets(len(patterns[0]), lattice), [chain.classes for chain in chains]
    return ground_states(sets, get_model(model), np.array(classes)).energies.tolist()


def best_separated(sets: ContactSets, group: int) -> int:
    """The lowest energy of the folds in which the residues of `group` are not all joined."""
    inner = [(bit, i, j) for bit, (i, j) in enumerate(sets.pairs) if group >> i & group >> j & 1]
    keys = np.unique(sets.keys[0] & np.uint64(sum(1 << bit for bit, _, _ in inner)))
    reached, before = np.full(len(keys), group & -group), 0
    while (reached != before).any():
        before = reached.copy()
        reached |= (reached << 1 | reached >> 1) & group
        for bit, i, j in inner:
            pair = 1 << i | 1 << j
            reached[(keys >> bit & 1 > 0) & (reached & pair > 0)] |= pair
    return -int(np.bitwise_count(keys[reached != group]).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="chains of each kind")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, passed = random.Random(arguments.seed), []
    for length in (15, 18, 20, 21):
        patterns = square_patterns(length, arguments.count, rng)
        passed.append(check(patterns, "square", "hp"))
        passed.append(
            check_each_search(patterns, enumerated_optima(patterns), f"{length} residues")
        )
    unique = list(designing_sequences(18))
    passed.append(check_each_search(unique, enumerated_optima(unique), "single ground states"))
    passed.append(check_long_chains(2 * arguments.count, rng))
    passed.append(check_separate_clusters(square_patterns(18, arguments.count, rng)))
    for lattice, length in OTHER_LENGTHS.items():
        for model in OTHER_MODELS:
            letters, patterns = get_model(model).letters, []
            for _ in range(arguments.count // 2):
                shares = [rng.random() ** 2 for _ in letters]
                patterns.append("".join(rng.choices(letters, shares, k=length)))
            passed.append(check(patterns, lattice, model))
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
