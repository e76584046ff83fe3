"""The two classifiers that the paper's ablation puts in the SVM's place."""

import warnings
from types import SimpleNamespace

import numpy as np
from sklearn.decomposition import sparse_encode
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from .ifisl import Array, Scene


def decision_tree(scene: Scene, samples: Array, _: SimpleNamespace) -> Array:
    used = samples != 0
    return (
        DecisionTreeClassifier(random_state=0)
        .fit(scene.features[used], samples[used])
        .predict(scene.features)
    )


def dictionary(scene: Scene, samples: Array, _: SimpleNamespace) -> Array:
    """Each class's samples are its dictionary; the one that rebuilds a superpixel better wins."""
    features = normalize(scene.features)
    errors = []
    for label in (-1, 1):
        atoms = features[samples == label]
        # A sample is one of the atoms, so its pursuit ends early, with a warning.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            codes = sparse_encode(features, atoms, algorithm="omp", n_nonzero_coefs=min(3, len(atoms)))
        errors.append(np.linalg.norm(features - codes @ atoms, axis=1))
    return errors[0] - errors[1]
