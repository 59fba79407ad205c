import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fractalview.scene import PALETTES, Palette
from fractalview.scene.palette import COLOUR_BLIND_SAFE

# Protanopia, deuteranopia and tritanopia in linear light, after Machado, Oliveira and Fernandes (2009).
DICHROMATS = [
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
]
# Björn Ottosson's Oklab.
CONES = [[0.412221, 0.536333, 0.051446], [0.211903, 0.680700, 0.107397], [0.088302, 0.281719, 0.629979]]
OKLAB = [[0.210454, 0.793618, -0.004072], [1.977998, -2.428592, 0.450594], [0.025904, 0.782772, -0.808676]]
TURNS = np.arange(48) / 48


def distances(light):
    lab = np.cbrt(light.clip(0, 1) @ np.transpose(CONES)) @ np.transpose(OKLAB)
    return np.linalg.norm(lab[:, None] - lab, axis=-1)


@pytest.mark.parametrize("name", PALETTES)
def test_just_the_marked_palettes_keep_their_contrasts_for_dichromats(name):
    coded = np.array(PALETTES[name].colours_at(TURNS)) / 255
    light = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    usual = distances(light)
    apart = usual > 0.05
    kept = min((distances(light @ np.transpose(eye))[apart] / usual[apart]).min() for eye in DICHROMATS)
    assert (kept >= 0.5) == (name in COLOUR_BLIND_SAFE)


@given(st.dictionaries(st.integers(0, 99), st.integers(0, 255), min_size=1), st.floats(-3, 3))
def test_colours_blend_round_the_cycle_either_way(reds, turn):
    palette = Palette("", tuple((place / 100, f"#{red:02x}0000") for place, red in reds.items()))
    truth = pytest.approx(np.interp(turn, np.array([*reds]) / 100, [*reds.values()], period=1), abs=0.501)
    assert palette.colours_at([turn])[0][0] == truth
    assert palette.reversed().colours_at([-turn])[0][0] == truth


def test_simplifying_finds_the_few_stops_behind_many():
    places = np.arange(1024) / 1024
    colours = PALETTES["prism"].colours_at(places)
    many = Palette("many", tuple((at, f"#{bytes(rgb).hex()}") for at, rgb in zip(places, colours, strict=True)))
    simple = many.simplified(24)
    assert len(simple.stops) < 24
    assert np.abs(np.subtract(simple.colours_at(places), colours)).max() <= 2
    assert len(many.simplified(3).stops) == 3
