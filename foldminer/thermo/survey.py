"""From a chain to its `Landscape`, with the stability of a fold and the scan of mutants."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from foldminer._io.text import note, printable
from foldminer.exact import prove
from foldminer.exact.finds import Collector
from foldminer.exact.listing import collect
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.bounds import lower_bound
from foldminer.lattice.budget import Budget
from foldminer.results.landscape import Density, Landscape, Mutant, Stability
from foldminer.sequences import Record
from foldminer.thermo.density import Counts, Estimate, Progress
from foldminer.thermo.enumeration import enumerate_states
from foldminer.thermo.lookup import count_states
from foldminer.thermo.sampling import sample_states
from foldminer.thermo.settings import LandscapeOptions, Route

_PROOF_SHARE = 0.25


@dataclass(frozen=True)
class Survey:
    """One record under given options, by the route that they chose for its length."""

    record: Record
    options: LandscapeOptions
    route: Route
    progress: Progress

    def landscape(self, target: Conformation | None) -> Landscape:
        record, options = self.record, self.options
        pattern = record.sequence
        if not record.is_pattern:
            pattern = options.energy_model.pattern(pattern)
        changes = [
            (position, letter)
            for position in range(len(pattern) * options.mutants)
            for letter in options.substitutes
            if letter != pattern[position]
        ]
        survey = replace(self, progress=lambda share: self.progress(share / (1 + len(changes))))
        wild = survey._of(pattern, options.ground_states)
        _note_if_unreliable(wild)
        if target is not None:
            wild = replace(wild, target=self._stability(wild, target))
        if not options.mutants:
            return wild
        if target is None and wild.degeneracy == 1:
            target = Conformation(options.geometry, wild.ground_states[0])
        return replace(wild, mutants=tuple(survey._mutant(wild, target, *each) for each in changes))

    def _chain(self, pattern: str) -> Chain:
        return Chain(pattern, self.options.geometry, self.options.energy_model)

    def _states(self, chain: Chain, keep: int) -> Counts | Estimate:
        options = self.options
        if self.route == "sample":
            budget = options.sampling_budget(len(chain))
            return sample_states(chain, budget, options.seed, options.threads, self.progress)
        if self.route == "look up":
            counts = count_states(options.sets(len(chain)), chain, keep if options.walls else 1)
            if min(keep, counts.degeneracy) == len(counts.ground_states):
                self.progress(1)
                return counts
        return enumerate_states(chain, keep, options.threads, self.progress)

    def _of(self, pattern: str, keep: int) -> Landscape:
        chain = self._chain(pattern)
        states, energy = self._states(chain, keep), chain.model.energy
        energies = tuple(chain.model.energies_of(states.energies).tolist())
        result = partial(
            Landscape,
            id=self.record.id,
            sequence=self.record.sequence,
            pattern=pattern,
            lattice=chain.lattice.name,
            model=chain.model.name,
            box=str(self.options.walls) if self.options.walls else None,
            ground_states=tuple(states.ground_states[:keep]),
            temperature=self.options.working_temperature,
        )
        if isinstance(states, Estimate):
            sampled = result(
                exact=False,
                energy=energy(states.lowest),
                lower_bound=energy(lower_bound(chain)),
                degeneracy=None,
                density=Density(energies, states.log_walks, states.replicates),
            )
            return self._with_ground_states(sampled, chain, keep)
        return result(
            exact=True,
            energy=energies[0],
            lower_bound=energies[0],
            degeneracy=states.degeneracy,
            density=Density(energies, np.log(states.walks)),
            counts=tuple(states.walks.tolist()),
        )

    def _with_ground_states(self, sampled: Landscape, chain: Chain, keep: int) -> Landscape:
        """Add what the exact search can prove and count, in a part of the sampler's work."""
        budget = Budget(work=_PROOF_SHARE * self.options.sampling_budget(len(chain)).expected_work)
        fold, bound = prove(chain, Conformation(chain.lattice, sampled.ground_states[0]), budget)
        lowest = fold.energy_units(chain)
        if (energy := chain.model.energy(lowest)) < sampled.energy:
            sampled = replace(sampled, energy=energy, ground_states=(fold.canonical().moves,))
        sampled = replace(sampled, lower_bound=chain.model.energy(bound))
        found = Collector(len(chain), lowest, keep)
        if lowest > bound or not collect(chain, lowest, found, budget):
            return sampled
        folds = (Conformation.from_directions(chain.lattice, one) for one in found.directions)
        moves = tuple(sorted(one.canonical().moves for one in folds))
        return replace(sampled, degeneracy=found.count, ground_states=moves)

    def _stability(self, landscape: Landscape, fold: Conformation) -> Stability:
        chain, temperature = self._chain(landscape.pattern), landscape.temperature
        energy = chain.model.energy(fold.energy_units(chain))
        is_unchanged = (chain.lattice.symmetries[:, fold.directions] == fold.directions).all(axis=1)
        images = len(is_unchanged) // is_unchanged.sum()
        above = np.array(landscape.density.energies) - energy

        def log_odds_against(log_walks: np.ndarray) -> np.ndarray:
            logs = log_walks - np.log(images)
            with np.errstate(divide="ignore"):  # the fold is no rival to itself
                logs[above == 0] += np.log1p(-np.exp(-np.maximum(logs[above == 0], 0)))
            logs -= above / temperature
            most = logs.max()
            return most + np.log(np.exp(logs - most).sum()) if np.isfinite(most) else most

        against = float(log_odds_against(landscape.density.log_walks))
        error = (
            0.0
            if landscape.exact
            else temperature * float(landscape.density.error(log_odds_against))
        )
        is_ground = energy <= landscape.energy and (energy == landscape.lower_bound or None)
        return Stability(
            moves=fold.moves,
            energy=energy,
            temperature=temperature,
            probability=float(np.exp(-np.logaddexp(0, against))),
            free_energy=temperature * against if np.isfinite(against) else None,
            free_energy_error=error if np.isfinite(error) else None,
            is_ground_state=is_ground,
            is_native=is_ground and (landscape.degeneracy == 1 if landscape.degeneracy else None),
        )

    def _mutant(
        self, wild: Landscape, fold: Conformation | None, position: int, letter: str
    ) -> Mutant:
        mutant = self._of(wild.pattern[:position] + letter + wild.pattern[position + 1 :], 1)
        keeps_fold = before = after = None
        if fold is not None:
            stability = self._stability(mutant, fold)
            keeps_fold, after = stability.is_native, stability.free_energy
            before = self._stability(wild, fold).free_energy
        return Mutant(
            position=position + 1,
            old=wild.pattern[position],
            new=letter,
            energy=mutant.energy,
            degeneracy=mutant.degeneracy,
            keeps_fold=keeps_fold,
            stability=after,
            stability_change=None if before is None or after is None else after - before,
        )


def _note_if_unreliable(landscape: Landscape) -> None:
    if landscape.exact:
        return
    errors = landscape.log_walks_error
    is_reliable = [error is not None and error < 1 for error in errors.values()]
    if landscape.energy not in errors or not all(is_reliable[:3]):
        note(
            f"{printable(landscape.id, 60)}: the lowest energies were seldom visited, so values "
            "at low temperature are unreliable; a longer run would help"
        )
