"""`foldminer.compare` and `foldminer.fit`."""

from itertools import product
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from foldminer._io.keywords import build, public
from foldminer._io.lines import Source, plain_name
from foldminer._io.text import note, printable
from foldminer.errors import InputError
from foldminer.lattice import Lattice, ModelLike
from foldminer.options import FoldOptions
from foldminer.results.fold import Fold
from foldminer.results.prediction import Fit, Prediction
from foldminer.sequences import Record
from foldminer.structure.comparing import Comparison, Trace, compare_traces, match
from foldminer.structure.geometry import BOND_ANGSTROMS, LONGEST_BOND

Structure = Source | Prediction | Fit | Fold | ArrayLike
LONGEST_FITTED = 10_000


@public
def compare(
    model: Structure,
    reference: Structure,
    *,
    model_chain: str | None = None,
    reference_chain: str | None = None,
) -> Comparison:
    """Score a model against a reference structure, with their residues matched by sequence.

    Parameters
    ----------
    model, reference : a PDB or mmCIF file, a `Prediction`, a `Fit`, a `Fold`, or alpha carbons
        An array has a row of angstroms for each residue, and is matched by position.
    model_chain, reference_chain : the name of a file's chain; by default the best match

    Returns
    -------
    Comparison, with `tm_score`, `rmsd`, `gdt_ts`, `lddt` and `contact_precision`

    Examples
    --------
    >>> fold = foldminer.fold("HPHPPHHPHPPHPHHPPHPH")
    >>> round(foldminer.compare(fold, fold).tm_score, 3)
    1.0
    """
    models, references = traces_of(model, model_chain), traces_of(reference, reference_chain)
    first, second = best_match(models, references)
    return compare_traces(models[first], references[second])


def best_match(models: list[Trace], references: list[Trace]) -> tuple[int, int]:
    """The two chains with the most residues alike; the first among equals."""
    pairs: dict[tuple[str, str], tuple[int, int]] = {}
    for (first, one), (second, other) in product(enumerate(models), enumerate(references)):
        pairs.setdefault((one.sequence, other.sequence), (first, second))
    if len(pairs) == 1:
        return 0, 0
    if not all(sequence.strip("X") for pair in pairs for sequence in pair):
        raise InputError("there are several chains, and no sequences to choose by; name the chain")
    return max(pairs.values(), key=lambda at: match(models[at[0]], references[at[1]])[1] or 0)


@public
def fit(
    structure: Structure,
    *,
    lattice: str | Lattice = "fcc",
    model: ModelLike = "hp",
    chain: str | None = None,
    seed: int = 0,
) -> Fit:
    """Find a lattice fold near to a structure, with bonds of 3.8 angstroms.

    Parameters
    ----------
    structure : as for `compare`
    lattice, model, seed : as for `fold`; the model only gives the fold's energy
    chain : the name of a file's chain; by default its first protein chain

    Returns
    -------
    Fit, with `fold`, its sites `ca` laid on the structure, and their `rmsd`, not proven least

    Examples
    --------
    >>> square = [[0, 0, 0], [3.8, 0, 0], [3.8, 3.8, 0], [0, 3.8, 0]]
    >>> round(foldminer.fit(square, lattice="cubic").rmsd, 3)
    0.0
    """
    from foldminer.pipeline import fit_prepared, prepare

    options = build(FoldOptions, locals())
    trace, *others = traces_of(structure, chain)
    name = getattr(structure, "id", "structure")
    if isinstance(structure, str | PathLike):
        name = printable(plain_name(structure).stem)
    if any(other.sequence != trace.sequence for other in others):
        note(f"{name} has several proteins; the first is fitted unless you name a chain")
    _check_fittable(trace)
    is_pattern = not trace.sequence.strip("X")
    sequence = options.energy_model.pattern(trace.sequence) if is_pattern else trace.sequence
    (prepared,) = prepare([Record(name, sequence, is_pattern=is_pattern)], options)
    return fit_prepared(prepared, trace.ca, options.seed)


def _check_fittable(trace: Trace) -> None:
    if not 3 <= len(trace.ca) <= LONGEST_FITTED:
        raise InputError(f"fit takes 3 to {LONGEST_FITTED:,} residues, not {len(trace.ca):,}")
    if not trace.observed[0]:
        raise InputError("the first residue has no coordinates; leave it out")
    bonds = np.linalg.norm(np.diff(trace.ca, axis=0), axis=1)
    bonds = bonds[~np.isnan(bonds)]
    if len(bonds) and not 0.8 < np.median(bonds) / BOND_ANGSTROMS < 1.2:
        raise InputError(
            f"these points are {np.median(bonds):.2f} apart, but alpha carbons are "
            f"{BOND_ANGSTROMS} angstroms apart"
        )
    if breaks := int((bonds > LONGEST_BOND).sum()):
        note(f"the chain has {breaks} break(s) with no residues in them; the fold closes them")


def traces_of(given: Structure, chain: str | None = None) -> list[Trace]:
    if isinstance(given, str | PathLike):
        from foldminer.structure.reading import read_chains  # Biopython's parsers are slow to load

        return [one.trace for one in read_chains(given, chain)]
    if isinstance(given, Prediction):
        beta = given.backbone[:, -1]
        return [Trace(given.sequence, given.ca, np.where(np.isnan(beta), given.ca, beta))]
    if isinstance(given, Fit | Fold):
        fold = given.fold if isinstance(given, Fit) else given
        ca = given.ca if isinstance(given, Fit) else BOND_ANGSTROMS * fold.conformation.positions
        return [Trace.of(ca, fold.sequence if fold.structure else "")]
    try:
        ca = np.array(given, float)
    except (TypeError, ValueError):
        ca = np.zeros(0)
    if ca.ndim != 2 or ca.shape[1] != 3 or np.isinf(ca).any():
        raise InputError(
            "a structure is a file, a result, or three finite numbers for each residue"
        )
    ca[np.isnan(ca).any(axis=1)] = np.nan
    return [Trace.of(ca)]
