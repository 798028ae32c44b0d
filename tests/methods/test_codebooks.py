import numpy as np

from vcd.methods.codebooks import nearest_words, train_codebook


def test_finds_the_clusters_whatever_the_order_of_the_examples():
    rng = np.random.default_rng(0)
    truth = 10 * np.eye(6)
    examples = np.repeat(truth, 50, axis=0) + rng.normal(0, 0.1, (300, 6))
    centres = train_codebook(examples, 6, seed=1)
    assert np.allclose(centres[nearest_words(truth, centres)], truth, atol=0.1)
    assert np.array_equal(centres, train_codebook(rng.permutation(examples), 6, seed=1))


def test_too_few_examples_give_a_smaller_codebook():
    assert sorted(train_codebook(np.array([[1], [2], [1]]), 8, seed=0).ravel()) == [1, 2]
    assert train_codebook(np.empty((0, 5)), 8, seed=0).shape == (1, 5)


def test_nearest_words_agree_with_brute_force():
    rng = np.random.default_rng(2)
    vectors, centres = rng.integers(0, 50, (9000, 4)), rng.integers(0, 50, (20, 4))
    distances = ((vectors[:, None] - centres) ** 2).sum(axis=2)
    assert np.array_equal(nearest_words(vectors, centres.astype(np.float32)), distances.argmin(1))
    assert len(nearest_words(vectors[:0], centres)) == 0
