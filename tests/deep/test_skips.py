import random

import numpy as np
import pytest
from random_scenes import EVERY_FORMULA, random_case
from skip_errors import skip_errors


@pytest.mark.parametrize("seed", range(40))
def test_a_skip_equals_its_steps(seed):
    rng = random.Random(seed)
    errors = []
    while not errors:
        errors = list(skip_errors(random_case(rng.randrange(10**6), EVERY_FORMULA), rng, 6))
    assert np.max(errors) < 2
