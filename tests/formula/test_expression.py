import gmpy2
import pytest
from gmpy2 import mpc
from trees import TREES

from fractalview.formula.expression import C, Number, Z, degree
from fractalview.formula.recurrence import Recurrence


@pytest.mark.parametrize("name", TREES)
def test_the_degree_is_the_growth_far_out(name):
    tree, function = TREES[name]
    far = mpc(0.6e100, 0.8e100)
    assert degree(tree) == round(gmpy2.log10(abs(function(far, mpc(1)))) / 100)


def test_a_step_that_skips_cannot_follow_says_so():
    with pytest.raises(ValueError, match="not a folded power"):
        _ = Recurrence(Z**3 + Number(2) * Z + C).form
