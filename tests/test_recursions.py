"""The fast recursions against dense ones and against hmmlearn."""

from itertools import pairwise, product

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given, settings
from hypothesis import strategies as st

from cnhmm_nb.core.chains import Chain, forward_backward, viterbi
from cnhmm_nb.core.genome import first_rows
from cnhmm_nb.core.joint import decode_joint
from cnhmm_nb.hmmcna.model import PAPER, decode_published, transition_costs

seeds = st.integers(0, 2**32 - 1)


def random_bounds(rng, n):
    return np.unique([0, n, *rng.integers(n, size=rng.integers(4))])


@settings(max_examples=300)
@given(seeds, st.integers(1, 4), st.integers(2, 3), st.integers(1, 3000), st.floats(0.1, 8), st.booleans())
def test_joint_decoder_finds_a_path_as_cheap_as_dense_viterbi(seed, m, n_states, n, jump, coarse):
    rng = np.random.default_rng(seed)
    bounds, entry = random_bounds(rng, n), rng.uniform(0.1, 4, (m, n_states)) * (np.arange(n_states) > 0)
    truth = np.repeat(rng.integers(n_states, size=(n // 30 + 1, m)), 30, axis=0)[:n]
    costs = (truth[:, :, None] + rng.normal(0, rng.uniform(0.3, 3), (n, m, 1)) - np.arange(n_states)) ** 2 / 4
    costs = costs.round() if coarse else costs  # rounding makes ties
    tuples = np.array(list(product(range(n_states), repeat=m)))
    moves = (jump + entry[np.arange(m), tuples].sum(axis=1)) * (1 - np.eye(len(tuples)))
    dense_costs = costs[:, np.arange(m), tuples].sum(axis=2)

    def total(path):
        chains = [np.pad(path[first:stop], 1) for first, stop in pairwise(bounds)]
        return dense_costs[np.arange(n), path].sum() + sum(
            moves[chain[:-1], chain[1:]].sum() for chain in chains
        )

    closing = dense_costs.copy()
    closing[bounds[1:] - 1] += moves[:, 0]
    fast = decode_joint(lambda first, stop: costs[first:stop], bounds, jump, entry)
    np.testing.assert_allclose(
        total(np.ravel_multi_index(fast.T, [n_states] * m)), total(viterbi(closing, moves[0], moves, bounds))
    )


@given(seeds, st.integers(1, 6), st.integers(1, 200))
def test_two_state_decoding_equals_the_dense_recursion(seed, m, n):
    rng = np.random.default_rng(seed)
    extra, bounds = rng.normal(rng.uniform(-2, 6), 6, (m, n)), random_bounds(rng, n)
    tuples = np.array(list(product((0, 1), repeat=m)))
    kind, (start, moves) = tuples.any(axis=1).astype(int), transition_costs(n, m, PAPER)
    dense = tuples[viterbi(extra.T @ tuples.T, start[kind], moves[np.ix_(kind, kind)], bounds)]
    np.testing.assert_array_equal(decode_published(extra, bounds, PAPER), dense)


@given(seeds, st.integers(2, 13), st.booleans())
def test_recursions_agree_with_hmmlearn(seed, n_states, jumping):
    rng = np.random.default_rng(seed)
    n, rate = 500, 0.05 * jumping
    bounds, target = random_bounds(rng, n), rng.dirichlet(np.ones(n_states))
    moves = np.eye(n_states) if jumping else rng.dirichlet(np.ones(n_states), n_states)
    tables = tuple(rng.dirichlet(np.ones(size), n_states).T for size in (4, 3))
    rows = rng.integers([4, 3], size=(n, 2)).astype(np.int16)
    chain = Chain(target, moves[:0] if jumping else moves, np.where(first_rows(bounds), 1.0, rate))
    ours = forward_backward(tables, rows, chain, np.eye(n_states))

    theirs = CategoricalHMM(n_states, n_features=12, init_params="", params="t", n_iter=1)
    theirs.startprob_, theirs.transmat_ = target, (1 - rate) * moves + rate * target
    theirs.emissionprob_ = (tables[0][:, None] * tables[1]).reshape(12, -1).T
    symbols, lengths = rows[:, :1] * 3 + rows[:, 1:], np.diff(bounds)
    log_likelihood, posteriors = theirs.score_samples(symbols, lengths)
    np.testing.assert_allclose(ours.log_likelihood, log_likelihood)
    np.testing.assert_allclose(ours.expected, posteriors, atol=1e-8)
    np.testing.assert_allclose(ours.counts[1], np.eye(3)[rows[:, 1]].T @ posteriors, atol=1e-6)

    costs = -np.log(theirs.emissionprob_.T[symbols[:, 0]])
    path = viterbi(costs, -np.log(target), -np.log(theirs.transmat_), bounds)
    steps = np.where(first_rows(bounds), target[path], theirs.transmat_[np.roll(path, 1), path])
    np.testing.assert_allclose(
        np.log(steps).sum() - costs[np.arange(n), path].sum(), theirs.decode(symbols, lengths)[0]
    )
    if not jumping:
        updated = theirs.fit(symbols, lengths).transmat_
        np.testing.assert_allclose(ours.moves / ours.moves.sum(axis=1, keepdims=True), updated, atol=1e-6)
