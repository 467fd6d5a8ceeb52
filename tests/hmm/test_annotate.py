import json

import numpy as np
import pytest
from hmmlearn.base import BaseHMM

import foldminer
from foldminer.hmm import load_residue_model
from foldminer.hmm.features import FEATURES, residue_features
from foldminer.hmm.network import CHANNELS, convolve
from foldminer.hmm.states import LABELS, STATES, count_transitions, state_path
from foldminer.hmm.training import Example, gradient, initial_network
from tests.domains.support import KNOWN, MYOGLOBIN, RAS, protein, run, table

# DSSP on wwPDB entry 5P21, which is the first 166 residues of H-RAS.
RAS_STRUCTURE = (
    "CEEEEEEEECCCCCCHHHHHHHHHHCCCCCCCCCCCEEEEEEEEEECCEEEEEEEEEECCCCCCHHHHHHHHHHCCEEEEEEE"
    "CCCHHHHHCHHHHHHHHHHHCCCCCCCEEEEEECCCCCCCCCCHHHHHHHHHHHCCCEEECCCCCCCCHHHHHHHHHHHHHCC"
)
RAS_BURIAL = (
    "EEEBEBBBBBBEEBBBBBBBBBBBEEEEEEEEEEBEEEEBEEEBEBEEEEBBBBBBBBBEEEEBEEEBBEBBEEBEBBBBBBB"
    "BEEEEBBEBBEEBBEBBBEBEEBEEBBBBBBBBEBEEEEEEBEEEEBEEBBEEBEBEBBBBBBEEBEBBEEBBBBBBEEBEEE"
)


def agreement(told, truth):
    return np.mean([a == b for a, b in zip(told, truth, strict=True)])


def test_labels_agree_with_a_solved_structure_and_the_profile_helps():
    (alone,), (helped,) = (foldminer.annotate(RAS[:166], profiles=use) for use in (False, True))
    assert agreement(helped.structure, RAS_STRUCTURE) > agreement(alone.structure, RAS_STRUCTURE)
    assert agreement(helped.structure, RAS_STRUCTURE) > 0.75
    assert agreement(helped.burial, RAS_BURIAL) > 0.75


@pytest.mark.parametrize(
    "sequence", ["M", "XX", "UOJBZ", "W" * 300, MYOGLOBIN, protein(50_000, 0)], ids=len
)
def test_labels_are_the_likeliest_of_probabilities_that_sum_to_one(sequence):
    (result,) = foldminer.annotate(sequence)
    assert result.structure_probabilities.sum(axis=1) == pytest.approx(np.ones(len(sequence)))
    assert 0 <= result.buried_probability.min() <= result.buried_probability.max() <= 1
    assert result.burial == "".join("EB"[int(p >= 0.5)] for p in result.buried_probability)
    assert result.structure == "".join("HEC"[k] for k in result.structure_probabilities.argmax(1))


def test_a_result_has_the_same_bits_in_any_batch_and_on_any_thread():
    (alone,) = foldminer.annotate(RAS)
    many = foldminer.annotate([*KNOWN.values()] * 30 + [RAS], threads=2)[-1]
    assert np.array_equal(alone.buried_probability, many.buried_probability)
    assert np.array_equal(alone.structure_probabilities, many.structure_probabilities)


class ScoredHMM(BaseHMM):
    def _compute_log_likelihood(self, scores):
        return np.tile(scores, STATES // LABELS)


def test_posteriors_are_those_of_an_hmmlearn_estimator():
    model = load_residue_model()
    scores = model.network.log_emissions(residue_features(RAS, None))
    estimator = ScoredHMM(STATES)
    estimator.startprob_, estimator.transmat_ = model.chain
    expected = estimator.predict_proba(scores.astype(float)).reshape(len(RAS), -1, LABELS).sum(1)
    assert model.chain.posteriors(scores) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("taps", "inputs", "spacing"), [(1, FEATURES, 0), (3, CHANNELS, 5)])
def test_convolution_is_a_sum_of_matrix_products(taps, inputs, spacing):
    rng = np.random.default_rng(0)
    rows, weights = (rng.random(s, np.float32) for s in ((30, inputs), (taps, inputs, CHANNELS)))
    count = 30 - (taps - 1) * spacing
    expected = sum(rows[t * spacing :][:count] @ weights[t] for t in range(taps))
    assert convolve(rows, weights, spacing) == pytest.approx(expected, rel=1e-4)


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    batch = [
        Example(residue_features(protein(length, 0), None), rng.integers(LABELS, size=length))
        for length in (9, 30)
    ]
    chain, network = count_transitions([one.labels for one in batch]), initial_network(rng)
    estimator = ScoredHMM(STATES)
    estimator.startprob_, estimator.transmat_ = chain

    def loss():
        scored = [(network.log_emissions(x).astype(float), labels) for x, labels in batch]
        return sum(estimator.score(s) - s[np.arange(len(y)), y].sum() for s, y in scored)

    for weights, slope in zip(network, gradient(network, chain, batch, rng, 0), strict=True):
        step = 1e-3 * slope / np.linalg.norm(slope)
        weights += step
        above = loss()
        weights -= 2 * step
        assert above - loss() == pytest.approx(2 * (slope * step).sum(), rel=0.03)
        weights += step


def test_every_labelling_is_a_possible_path():
    path = state_path(np.random.default_rng(0).integers(LABELS, size=500))
    chain = count_transitions([])
    assert chain.starts[path[0]] > 0
    assert chain.transitions[path[:-1], path[1:]].min() > 0


def by_rule(sequence):
    structure = "".join("G" if one < "H" else "B" if one < "P" else "-" for one in sequence)
    return structure, "".join("B" if one in "DEKRNQST" else "E" for one in sequence)


def test_training_learns_the_labels_it_is_given(tmp_path):
    chains = [protein(40, seed) for seed in range(120)]
    lines = [f"{by_rule(one)[1].lower()};{one};{by_rule(one)[0]}\n" for one in chains]
    (tmp_path / "chains.csv").write_text("".join(["Burial;Sequence;DSSP\n", *lines]))
    model = tmp_path / "mine.npz"
    result = run("train", "residues", tmp_path / "chains.csv", "-o", model)
    assert "4,800 labelled residues are few" in result.stderr
    unseen = protein(200, 999)
    (row,) = table(run("annotate", "-s", unseen, "--residue-model", model, "--chains"))
    structure, burial = by_rule(unseen)
    assert agreement(row["burial"], burial) > 0.95
    assert agreement(row["structure"], structure.translate(str.maketrans("GB-", "HEC"))) > 0.95


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sequence\tss3\nMKV\tCCC\n", "no column 'burial'"),
        ("sequence\tss3\tburial\n", "no chains"),
        ("sequence\tss3\tburial\nMKV\tCC\tBEB\n", "line 2: ss3 has 2 letters"),
        ("sequence\tss3\tburial\nMKV\tCCC\tBXB\n", "line 2: burial has 'X' at 2"),
        ("sequence\tss3\tburial\nM*V\tCCC\tBEB\n", "line 2: sequence has '*' at 2"),
    ],
)
def test_bad_chains_are_refused(tmp_path, text, message):
    result = run("train", "residues", "-", "-o", tmp_path / "out.npz", input=text)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_command_prints_what_the_function_returns():
    (expected,) = foldminer.annotate(RAS)
    rows = table(run("annotate", "-s", RAS))
    record = json.loads(run("annotate", "-s", RAS, "--format", "jsonl").stdout)
    assert [row["position"] for row in rows] == [str(k + 1) for k in range(len(RAS))]
    assert "".join(row["structure"] for row in rows) == record["structure"] == expected.structure
    assert [float(row["buried_probability"]) for row in rows] == record["buried_probability"]
    assert record["buried_probability"] == pytest.approx(expected.buried_probability, abs=5.1e-4)
    assert record["strand_probability"] == pytest.approx(
        expected.structure_probabilities[:, 1], abs=5.1e-4
    )
