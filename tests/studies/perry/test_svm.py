import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from gazehouse.studies.perry.svm import LIBSVM_STEPS, Products, by_interior_point, classify


@pytest.fixture
def overlapping():
    rng = np.random.default_rng(0)
    truth = rng.choice([0, 2, 3], 290)
    values = rng.normal(size=(290, 4)) + truth[:, None] * [0.5, 0.2, 0, 0]
    return values[:90], truth[:90], values[90:]


@pytest.mark.parametrize("name", ["linear", "poly", "rbf"])
def test_both_solvers_answer_as_svc_does(overlapping, name):
    training, truth, test = overlapping
    weights = np.linspace(0.5, 2, 90)
    expected = SVC(kernel=name, gamma="auto", tol=1e-5).fit(training, truth, weights).predict(test)
    kernel = Products.of(training, test, is_scaled=False).kernel(name)
    assert set(expected) == {0, 2, 3}
    assert (classify(kernel, truth, 1, weights) == expected).mean() >= 0.995
    assert by_interior_point(kernel, truth, weights).tolist() == expected.tolist()


def test_a_fit_that_stalls_libsvm_still_reaches_its_answer(overlapping):
    training, truth, test = overlapping[0] * 30, overlapping[1], overlapping[2] * 30
    patient = SVC(kernel="linear").fit(training, truth)
    assert patient.n_iter_.max() > 5 * LIBSVM_STEPS
    predicted = classify(Products.of(training, test, is_scaled=False).kernel("linear"), truth, 1)
    assert (predicted == patient.predict(test)).mean() >= 0.995


def test_scaling_is_learnt_from_the_training_windows_alone(overlapping):
    training, truth, test = overlapping
    expected = make_pipeline(StandardScaler(), SVC(gamma="auto")).fit(training, truth).predict(test + 1)
    kernel = Products.of(training, test + 1, is_scaled=True).kernel("rbf")
    assert classify(kernel, truth, 1).tolist() == expected.tolist()


def test_training_on_one_class_predicts_it():
    assert classify(np.ones((5, 3)), np.array([2, 2, 2]), 1).tolist() == [2, 2]
