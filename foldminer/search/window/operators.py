"""The GA's operators that grow by the window guide.

The guide grows from a chain's first residue on. To grow the other way, these reverse the chain;
reversed directions serve for it, as turning every step round is a symmetry.
"""

import numpy as np

from foldminer._numba.bits import random_state
from foldminer.lattice.grid import CLASH
from foldminer.search.breeding import NOTHING, PIECE, Breeding, Guide, in_pieces
from foldminer.search.splice import energy_profile, new_donor
from foldminer.search.window.guide import Stretch, WindowGuide, WindowWeights, extend
from foldminer.search.window.network import perturbed

_ANY_ENERGY = CLASH // 2
_OVERLAP = 40
_NOISE, _NOISE_SPAN = 0.7, 40
"""Contacts of noise, changing over this many residues, so that the same parents cross anew."""
_SETUP_WORK = 500
_WORK_PER_CHILD = 2
_DRIFTING_LENGTH = 2 * PIECE  # a longer chain may wall itself in


def _extend(
    breeding: Breeding,
    backwards: bool,
    head: np.ndarray,
    span: int,
    donor: np.ndarray = NOTHING,
    ceiling: int = _ANY_ENERGY,
) -> np.ndarray | None:
    """Grow `span` residues on from `head`, and end with `donor` if that beats `ceiling`."""
    problem, recipe, random = breeding.problem, breeding.recipe.window, breeding.random
    length = len(problem.chain)
    first = len(head)
    last = min(first + span, length - 1)
    splice_from = (2 * first + last) // 3 if len(donor) else last  # a third of the way
    network = problem.forecasts[backwards]
    weights = WindowWeights(
        1 / problem.contact,
        random.uniform(*recipe.trust),
        random.uniform(*recipe.spoil),
        recipe.drift * (length > _DRIFTING_LENGTH and not len(donor)),
        random.uniform(*recipe.noise),
    )
    rows = network.rows[first : last + 1]
    network = perturbed(network._replace(rows=rows), random.uniform(*recipe.perturbation), random)
    grown = np.zeros(len(donor) or last, np.uint8)
    grown[:first] = head
    found, ranked = extend(
        problem.grid._replace(codes=_turned(problem.grid.codes, backwards)),
        WindowGuide(network, problem.spoils, weights),
        Stretch(first, last, splice_from, ceiling),
        new_donor(donor, problem.chain.lattice.symmetries),
        breeding.width,
        grown,
        random_state(random),
    )
    breeding.work += _WORK_PER_CHILD * ranked + _SETUP_WORK + len(grown) // 2
    return grown if found else None


def _turned(values: np.ndarray, backwards: bool) -> np.ndarray:
    return values[::-1].copy() if backwards else values


def seed(breeding: Breeding) -> np.ndarray | None:
    """Grow a whole chain from one end."""
    backwards = breeding.random.random() < 0.5

    def grow(directions: np.ndarray, length: int) -> np.ndarray | None:
        head = directions if len(directions) else np.zeros(1, np.uint8)
        return _extend(breeding, backwards, head, length - 1 - len(head))

    return _turned(in_pieces(breeding.problem, PIECE, _OVERLAP, grow), backwards)


def _mothers_ceiling(breeding: Breeding) -> int:
    return breeding.energy + breeding.problem.bond_energy + 1


def splice(breeding: Breeding) -> np.ndarray | None:
    """Regrow a stretch of the mother, and put her rest back on, turned as it must be."""
    bonds, random = len(breeding.mother), breeding.random
    span = int(random.uniform(*breeding.recipe.window.span))
    backwards = random.random() < 0.5
    mother = _turned(breeding.mother, backwards)
    overhang = min(span, bonds) // 3  # so that the ends are regrown as often as the middle
    head = mother[: max(random.randint(-overhang, bonds - overhang), 1)]
    grown = _extend(breeding, backwards, head, span, mother, _mothers_ceiling(breeding))
    return None if grown is None else _turned(grown, backwards)


def cross(breeding: Breeding) -> np.ndarray | None:
    """Give the mother the stretch in which the father most outdoes her, and regrow the joints."""
    problem, random = breeding.problem, breeding.random
    of_father, of_mother = (
        energy_profile(problem.grid, new_donor(parent, problem.chain.lattice.symmetries))
        for parent in (breeding.father, breeding.mother)
    )
    breeding.work += len(of_mother)
    lead = (of_mother - of_father) / problem.contact
    knots = np.linspace(0, len(lead), len(lead) // _NOISE_SPAN + 2)
    lead += np.interp(np.arange(len(lead)), knots, [random.gauss(0, _NOISE) for _ in knots])
    high = int((lead - np.minimum.accumulate(lead)).argmax())
    low = int(lead[: high + 1].argmin())

    backwards = random.random() < 0.5
    bonds = len(breeding.mother)
    mother, father = _turned(breeding.mother, backwards), _turned(breeding.father, backwards)
    low, high = (bonds - high, bonds - low) if backwards else (low, high)
    span = int(random.uniform(*breeding.recipe.window.joint))
    grown: np.ndarray | None = father
    if low > span // 2:
        grown = _extend(breeding, backwards, mother[: low - span // 2], span, father)
    if grown is not None and high < bonds - span // 2:
        head = grown[: max(high - span // 2, 1)]
        grown = _extend(breeding, backwards, head, span, mother, _mothers_ceiling(breeding))
    return None if grown is None else _turned(grown, backwards)


GUIDE = Guide(seed, (splice, cross))
