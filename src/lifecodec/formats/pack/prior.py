"""The initial weights and built-in shapes of the model. `scripts/pack_prior` builds the file."""

import os
import sys
from array import array
from typing import NamedTuple

PRIOR_PATH = os.path.join(os.path.dirname(__file__), "prior1.bin")
MIXER_WEIGHT_COUNT = 86016
NETWORK_WEIGHT_COUNT = 32 * 10592


class Prior(NamedTuple):
    mixer_weights: array[int]
    network_weights: array[int]
    shapes: bytes


def load_prior() -> Prior:
    mixer_weights, network_weights = array("h"), array("h")
    with open(PRIOR_PATH, "rb") as file:
        mixer_weights.fromfile(file, MIXER_WEIGHT_COUNT)
        network_weights.fromfile(file, NETWORK_WEIGHT_COUNT)
        if sys.byteorder == "big":
            mixer_weights.byteswap()
            network_weights.byteswap()
        return Prior(mixer_weights, network_weights, file.read())
