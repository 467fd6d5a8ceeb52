"""Small jobs for each guide, search and count. Run as a program, it prints their results."""

import json
import sys
from unittest import mock

import foldminer
from foldminer import exact
from foldminer.lattice.budget import Budget
from foldminer.thermo import sampling
from tests.exact.brute import chain_of, straight

PATTERN = "HHPPHHHHPHPHPHPPPPPHPPHHPHPPHHPPPHPHHPHPPHHHPHPPHPHHPPHH"
PROTEIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def fold(sequence, effort=0.001, **options):
    found = foldminer.fold(sequence, effort=effort, threads=1, **options)
    return [one.as_dict() for one in (found if isinstance(found, list) else [found])]


def proof(pattern, searches):
    chain, budget, both = chain_of(pattern), Budget(), exact.hp_searches
    with mock.patch.object(exact, "hp_searches", lambda *given: both(*given)[searches]):
        best, bound = exact.prove(chain, straight(chain), budget)
    return best.moves, bound, budget.spent


def landscape(sequence, **options):
    with mock.patch.object(sampling, "_FIRST_MOVES", 200):
        return foldminer.landscape(sequence, **options).as_dict()


JOBS = {
    "square": lambda: fold(PATTERN),
    "triangular": lambda: fold(PATTERN[:30], lattice="triangular"),
    "cubic": lambda: fold(PATTERN[:30], lattice="cubic"),
    "fcc": lambda: fold(PATTERN[:20], lattice="fcc"),
    "protein": lambda: fold(PROTEIN),
    "matrix": lambda: fold(PROTEIN[:25], model="mj1996"),
    "several": lambda: fold(PROTEIN[:25], top=3),
    "cores": lambda: proof(PATTERN[:22], slice(0, 1)),
    "strays": lambda: proof("HHHPPPPPHHHPPPPPPHHHHPPPPPHHH", slice(0, 1)),
    "faces": lambda: proof(PATTERN[:22], slice(1, 2)),
    "branching": lambda: proof(PATTERN[:11], slice(0)),
    "enumeration": lambda: landscape(PATTERN[:9]),
    "mutants": lambda: landscape(PATTERN[:8], mutants=True),
    "sampling": lambda: landscape(PATTERN[:12], method="sample", effort=1e-6),
}

if __name__ == "__main__":
    json.dump({name: job() for name, job in JOBS.items()}, sys.stdout)
