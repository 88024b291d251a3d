import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from gazehouse.studies.avemo.estimators import QuotientClassifier, SoftMarginClassifier

both = pytest.mark.parametrize("model", [SoftMarginClassifier, QuotientClassifier])


@parametrize_with_checks([SoftMarginClassifier(), QuotientClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_measures_of_a_plane_worked_by_hand():
    # The margin runs from 1 to 5, and the matches at 2 and 4 are on each other's side: d = (x − 3) / 2.
    model = SoftMarginClassifier().fit([[1], [1], [4], [2], [5], [5]], [0, 0, 0, 1, 1, 1])
    assert model.distances_ == pytest.approx([1, 1, -0.5, -0.5, 1, 1], abs=1e-6)
    assert (model.cross_border_, model.cross_margin_, model.theta_) == pytest.approx((1 / 3, 1 / 3, 1 / 4))


@both
def test_separable_classes_get_the_widest_margin(model):
    fitted = model().fit([[0], [1], [1.5], [3], [9]], [0, 0, 0, 1, 1])
    assert (fitted.plane_kind_, fitted.theta_) == ("separating", 0)
    assert -fitted.intercept_[0] / fitted.coef_[0, 0] == pytest.approx(2.25)


@both
@pytest.mark.parametrize("values", [[7, 7, 7, 7, 7], [0, 5, 10, 4, 6]], ids=["constant", "surrounded"])
def test_where_no_plane_helps_it_votes_for_the_larger_class(model, values):
    fitted = model().fit(np.array(values)[:, None], ["a", "a", "a", "b", "b"])
    assert (fitted.plane_kind_, fitted.coef_.tolist(), fitted.cross_border_) == ("vote", [[0]], 0.4)
    assert fitted.predict([[-50], [50]]).tolist() == ["a", "a"]


@both
def test_equal_classes_about_one_mean_are_not_scored_as_perfect(model):
    fitted = model().fit([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])
    assert (fitted.plane_kind_, fitted.cross_border_, fitted.theta_) == ("vote", 0.5, 1)


@both
def test_one_class_is_predicted(model):
    assert model().fit([[0], [1]], ["only", "only"]).predict([[9]]).tolist() == ["only"]


def test_a_copy_of_a_column_does_not_move_the_quotient_plane():
    values, labels = np.array([[0.0], [3], [1], [2], [5]]), [0, 0, 0, 1, 1]
    alone, twice = (QuotientClassifier().fit(rows, labels) for rows in (values, values * [1, -2]))
    assert twice.distances_ == pytest.approx(alone.distances_, abs=1e-6)


@both
def test_more_columns_than_rows_are_separated(model):
    assert model().fit(np.random.default_rng(0).normal(size=(4, 9)), [0, 1, 0, 1]).plane_kind_ == "separating"


@pytest.mark.parametrize("c", [0, -1, np.inf, "big"])
def test_c_must_be_positive(c):
    with pytest.raises(ValueError, match="C must be"):
        SoftMarginClassifier(C=c).fit([[0], [1]], [0, 1])


def test_a_tiny_c_still_tells_the_sides_apart():
    model = SoftMarginClassifier(C=1e-6).fit([[-0.2], [-0.1], [0.1], [0.2]], [0, 0, 1, 1])
    assert model.predict([[-0.1], [0.1]]).tolist() == [0, 1]
