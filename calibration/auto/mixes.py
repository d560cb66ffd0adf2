"""The recipe: how many sets of each kind one batch of simulations holds."""

import gapless
import manifolds
import measurements
import numpy as np
import pictures

MIXES = {
    manifolds.ordinary: 54,
    manifolds.curved: 26,
    manifolds.cramped: 28,
    manifolds.related: 6,
    manifolds.large: 1,
    manifolds.detailed: 6,
    manifolds.layered: 5,
    manifolds.stored: 16,
    manifolds.lopsided: 14,
    manifolds.uneven_noise: 4,
    manifolds.mesh: 4,
    manifolds.thin: 5,
    manifolds.phases: 3,
    manifolds.pixelated: 1,
    manifolds.vast: 2,
    manifolds.broad: 6,
    manifolds.coiled: 6,
    pictures.pictures: 18,
    gapless.real: 14,
    gapless.decaying: 6,
    gapless.decoded: 6,
    gapless.drawn: 3,
    measurements.counts: 15,
    measurements.spectra: 9,
    measurements.sensors: 7,
    measurements.noisy_pictures: 2,
    measurements.survey: 3,
}
# These are costly to measure and soon learned, so only this many batches hold them.
LIMITS = {
    pictures.pictures: 55,
    measurements.noisy_pictures: 55,
    manifolds.vast: 80,
    gapless.decoded: 100,
    gapless.drawn: 100,
    measurements.counts: 90,
}


def mixes_of(batch):
    return [mix for mix in MIXES if batch < LIMITS.get(mix, np.inf)]


def simulate(mix, number):
    return mix(np.random.default_rng([number, *mix.__name__.encode()]))
