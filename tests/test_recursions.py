"""The fast recursions against dense ones and against hmmlearn."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from cnhmm_nb.core.chains import smooth_jumps, viterbi, viterbi_jumps
from cnhmm_nb.core.genome import first_rows

seeds = st.integers(0, 2**32 - 1)


def random_bounds(rng, n):
    return np.unique([0, n, *rng.integers(n, size=rng.integers(4))])


@given(seeds, st.integers(2, 13))
def test_recursions_agree_with_hmmlearn(seed, n_states):
    rng = np.random.default_rng(seed)
    n, rate, forgets = 500, 0.05, rng.choice([0, 0.2])
    bounds, landing = random_bounds(rng, n), rng.dirichlet(np.ones(n_states))
    table, rows = rng.dirichlet(np.ones(12), n_states).T, rng.integers(12, size=n)
    theirs = CategoricalHMM(n_states, n_features=12)
    shape = (2, 3) if n_states >= 6 else (1, 2)
    group = rng.permutation(n_states) % np.prod(shape)
    start, by_side = np.bincount(group, landing), [rng.dirichlet(np.ones(side), side) for side in shape]
    within, moves = landing / start[group], np.kron(*by_side)
    theirs.startprob_, theirs.emissionprob_ = landing, table.T
    theirs.transmat_ = (1 - rate) * np.eye(n_states) + rate * moves[np.ix_(group, group)] * within
    theirs.transmat_ = (1 - forgets) * theirs.transmat_ + forgets * landing
    jump, anew = np.full(n, rate), np.where(first_rows(bounds), 1.0, forgets)
    ours = smooth_jumps(table[rows], jump, anew, group, within, *by_side, start.reshape(shape))
    np.testing.assert_allclose(ours, theirs.predict_proba(rows[:, None], np.diff(bounds)), atol=1e-8)

    costs = -np.log(table[rows])
    path = viterbi(costs, -np.log(landing), -np.log(theirs.transmat_), bounds)
    steps = np.where(first_rows(bounds), landing[path], theirs.transmat_[np.roll(path, 1), path])
    best = theirs.decode(rows[:, None], np.diff(bounds))[0]
    np.testing.assert_allclose(np.log(steps).sum() - costs[np.arange(n), path].sum(), best)


@given(seeds, st.integers(2, 40), st.floats(0.1, 8))
def test_staying_or_jumping_equals_the_dense_recursion(seed, n_states, price):
    rng = np.random.default_rng(seed)
    table, rows, landing = rng.random((9, n_states)) * 3, rng.integers(9, size=300), rng.random(n_states)
    moves = (price + landing) * (1 - np.eye(n_states))

    def cost(path):
        return table[rows, path].sum() + moves[path[:-1], path[1:]].sum()

    dense = viterbi(table[rows], np.zeros(n_states), moves, np.array([0, 300]))
    np.testing.assert_allclose(cost(viterbi_jumps(table, rows, np.full(300, price), landing)), cost(dense))
