"""From seeds to a shortlist: which families, and where, deserve their profile HMM's opinion."""

import math

import numpy as np

from foldminer._numba.jit import kernel, step
from foldminer._numba.lanes import BYTE_LANES
from foldminer.domains.packing import PackedProfiles
from foldminer.domains.profiles import MAX_COLUMNS
from foldminer.domains.seeds import SEED_RESIDUES, UNITS_PER_BIT, find_seeds

SEED_BITS = 13.25
"""What an ungapped stretch must score, for 150 residues against 200 tiles (50,000 columns)."""
BITS_PER_DOUBLING = 0.7
"""Bits by which the bars rise when the library doubles."""
SAME_ALIGNMENT = 24
"""Seeds of one family on diagonals this close are one candidate."""
SECOND_SEED_BITS = 10.5
"""What a candidate's second stretch must score to add to the evidence of its best."""
CUT_OUT_BITS = 7.0
"""The prior for a diagonal on which sequence and profile start together and end together."""
FITS_BITS = 1.0
"""The prior for a diagonal on which the sequence has room for the whole profile."""

# The fields of a candidate.
_FAMILY, _RESIDUE, _DIAGONAL, _BEST, _SECOND, _FIELDS = range(6)


@step
def _prior_bits(diagonal: int, columns: int, residues: int) -> float:
    slack = 12 + columns // 6
    missed_start, missed_end = diagonal, columns - residues - diagonal
    bits = -math.log2(columns * residues)
    if max(abs(missed_start), abs(missed_end)) <= slack:
        return bits + CUT_OUT_BITS
    return bits + FITS_BITS if max(missed_start, missed_end) <= slack else bits


@kernel
def _gather(
    seeds: np.ndarray, places: np.ndarray, residues: int, homes: np.ndarray, candidates: np.ndarray
) -> int:
    """Merge seeds into candidates, and count those.

    A lane's seeds come family by family. So `homes` need only hold, for each lane and each band
    of diagonals, its latest candidate, counted from 1.
    """
    count = 0
    for seed in range(len(seeds)):
        score, residue, place = seeds[seed, 0], seeds[seed, 1], seeds[seed, 2]
        family, diagonal = places[place, 0], places[place, 1] - residue
        if family < 0:
            continue
        lane, band = place % BYTE_LANES, 1 + (diagonal + residues) // SAME_ALIGNMENT
        index = -1
        for near in range(band - 1, band + 2):
            other = homes[lane, near] - 1
            is_kin = other > index and candidates[other, _FAMILY] == family
            if is_kin and abs(candidates[other, _DIAGONAL] - diagonal) <= SAME_ALIGNMENT:
                index = other
        if index < 0:
            index, count = count, count + 1
            candidates[index, _FAMILY] = family
        best = candidates[index, _BEST]
        if abs(candidates[index, _RESIDUE] - residue) > SEED_RESIDUES:
            candidates[index, _SECOND] = max(candidates[index, _SECOND], min(best, score))
        if score > best:
            candidates[index, _BEST] = score
            candidates[index, _RESIDUE], candidates[index, _DIAGONAL] = residue, diagonal
            homes[lane, band] = index + 1
    return count


@kernel
def _weigh(
    candidates: np.ndarray, lengths: np.ndarray, residues: int, evidence: np.ndarray
) -> None:
    for index in range(len(evidence)):
        columns = lengths[candidates[index, _FAMILY]]
        support = max(0.0, candidates[index, _SECOND] / UNITS_PER_BIT - SECOND_SEED_BITS)
        prior = _prior_bits(candidates[index, _DIAGONAL], columns, residues)
        evidence[index] = candidates[index, _BEST] / UNITS_PER_BIT + support + prior


def shortlist(
    packed: PackedProfiles, codes: np.ndarray, least_evidence: float
) -> list[tuple[float, list[int]]]:
    """Each candidate's evidence in bits, with its family, residue and diagonal; best first."""
    # The more cells there are, the more chance seeds, so the bar rises with them.
    size = min(len(codes), 300) / 150 * (len(packed.scores) / 200) ** BITS_PER_DOUBLING
    seeds = find_seeds(packed.scores, codes, max(SEED_BITS + math.log2(size), 4))
    candidates = np.zeros((len(seeds), _FIELDS), np.int32)
    homes = np.zeros((BYTE_LANES, 4 + (len(codes) + MAX_COLUMNS) // SAME_ALIGNMENT), np.int32)
    count = _gather(seeds, packed.places, len(codes), homes, candidates)
    evidence = np.empty(count)
    _weigh(candidates, packed.lengths, len(codes), evidence)
    (kept,) = (evidence >= least_evidence).nonzero()
    listed = zip(evidence[kept].tolist(), candidates[kept, :_BEST].tolist(), strict=True)
    return sorted(listed, reverse=True)
