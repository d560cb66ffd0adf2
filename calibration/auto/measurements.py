"""Signals of known dimension under the noise that instruments and surveys really add."""

import gapless
import latents
import numpy as np
import pictures
from embeddings import CURVES, EMBEDDINGS, flat
from latents import log_uniform
from scipy import ndimage, signal
from steps import Simulated, embed, pick

LAWS = {
    latents.gaussian: 8,
    latents.cube: 5,
    latents.simplex: 1,
    latents.blobs: 2,
    latents.sphere: 1,
    latents.product: 1.5,
    latents.skewed: 1,
}


def hidden(rng, n, most=16):
    """Standardised hidden variables, of which the weakest may be a third of the strongest."""
    dimension = round(log_uniform(rng, 1, most) if rng.random() < 0.5 else rng.uniform(2, 8))
    latent = pick(rng, LAWS)(rng, n, dimension)
    latent = (latent - latent.mean(axis=0)) / latent.std(axis=0)
    sizes = rng.choice([1, 1, rng.uniform(1, 3)]) ** -np.linspace(0, 1, latent.shape[1])
    return latent * sizes / np.sqrt(sizes @ sizes), dimension


def responses(rng, n, columns):
    """Positive rates of many units, such as genes or neurons, with a mean near 1."""
    latent, dimension = hidden(rng, n, min(16, columns / 8))
    weights = rng.standard_normal((latent.shape[1], columns))
    if columns > 100 and rng.random() < 0.4:  # each programme moves a few of them
        share = rng.uniform(0.1, 0.5)
        weights *= (rng.random(weights.shape) < share) / np.sqrt(share)
    drive, kind = latent @ weights * log_uniform(rng, 0.4, 1.3), rng.random()
    if kind < 0.42:
        rates, family = np.exp(drive.clip(-5, 4)), "exponential"
    elif kind < 0.58:
        rates, family = np.logaddexp(0, 2 * drive + rng.normal(0, 1, columns)), "softplus"
    elif kind < 0.66:
        rates, family = 1.05 + np.tanh(1.3 * drive + rng.normal(-0.3, 0.6, columns)), "sigmoid"
    elif kind < 0.85:
        mixes = rng.dirichlet(np.full(dimension + 1, log_uniform(rng, 0.5, 4)), n)
        rates = mixes @ rng.gamma(log_uniform(rng, 0.2, 2), size=(dimension + 1, columns))
        rates, family = rates + 1e-3, "topics"
    else:
        dimension = min(dimension, int(rng.integers(1, 4)))
        law = pick(rng, {latents.cube: 2, latents.sphere: 1, latents.product: 1})
        places = law(rng, n, dimension)
        places /= np.sqrt(places.var(axis=0).sum())
        squares = np.square(places[:, None] - places[rng.integers(n, size=columns)]).sum(axis=2)
        rates, family = 0.03 + np.exp(-squares / log_uniform(rng, 0.2, 2)), "tuning"
    return rates / rates.mean(axis=0), dimension, family


def cell_types(rng, n, columns):
    """Rates whose own causes have no gap: classes within classes, or the axes of real data."""
    axes = int(log_uniform(rng, 14, 50))
    if rng.random() < 0.5:
        latent = gapless.real(rng).points[:, :200]
        latent = latent[rng.permutation(len(latent))[:n]] - latent.mean(axis=0)
        latent = latent @ np.linalg.eigh(latent.T @ latent)[1][:, -axes:]
    else:
        sizes = (1.0 + np.arange(axes)) ** -rng.uniform(0.4, 0.9)
        count = int(log_uniform(rng, 3, 20))
        labels = rng.choice(count, n, p=rng.dirichlet(np.full(count, 1.5)))
        spreads = sizes * rng.lognormal(-0.8, 0.6, (count, axes))
        latent = sizes * rng.standard_normal((count, axes))[labels]
        latent += spreads[labels] * rng.standard_normal((n, axes))
    weights = rng.standard_t(5, (latent.shape[1], columns))
    drive = latent @ weights
    rates = np.exp((drive / drive.std() * log_uniform(rng, 0.5, 1.2)).clip(-5, 4))
    return rates / rates.mean(axis=0), np.inf, "cell types"


def counts(rng):
    n, are_genes = int(log_uniform(rng, 250, 4000)), rng.random() < 0.6
    columns = int(log_uniform(rng, *((120, 600) if are_genes else (30, 220))))
    columns = int(rng.uniform(600, 1200)) if are_genes and rng.random() < 0.06 else columns
    model = cell_types if are_genes and rng.random() < 0.25 else responses
    rates, dimension, family = model(rng, n, columns)
    n, needed = len(rates), dimension if dimension < np.inf else 6
    levels = rng.lognormal(0, rng.uniform(0.5, 1.6) if are_genes else rng.uniform(0, 0.8), columns)
    least = max(0.2, 18 * needed / columns)
    rates *= levels / levels.mean() * log_uniform(rng, least, max(15, 2 * least))
    if are_genes:
        rates = rates / rates.sum(axis=1, keepdims=True) ** rng.integers(2)
        depths = rng.lognormal(0, rng.choice([0, 0.2, 0.4, 0.6]), (n, 1))
        rates *= depths * log_uniform(rng, 2 * least, 20 + 2 * least) / rates.mean()
    if rng.random() < (0.7 if are_genes else 0.2):
        shape = log_uniform(rng, 1.5, 30) * rng.lognormal(0, rng.choice([0, 0.5]), columns)
        rates = rng.gamma(shape, rates / shape)
    points, form = rng.poisson(rates).astype(float), rng.random()
    if form < 0.55:  # raw, which stands for every form that the counts can be recovered from
        return Simulated(points, dimension, family)
    if are_genes:
        totals = points.sum(axis=1, keepdims=True) + 1e-9
        points = np.log1p(points / totals * rng.choice([1e4, np.median(totals)]))
    else:
        points = np.sqrt(points)
    points -= points.mean(axis=0)
    if rng.random() < 0.5:
        points = np.clip(points / (points.std(axis=0) + 1e-9), -10, 10)
    if form > 0.7:
        kept = int(rng.choice([20, 30, 50, 50, 50, 100]))
        points = points @ np.linalg.eigh(points.T @ points)[1][:, -max(kept, 3 * needed) :]
    return Simulated(points, dimension, family)


def clean_spectra(rng, n, bands):
    """Mixtures of a few spectra, absorbed or added, or peaks that shift, widen and grow."""
    dimension, axis = round(log_uniform(rng, 1, min(12, bands / 10))), np.linspace(0, 1, bands)

    def peaks(places, widths):
        return np.exp(-0.5 * ((axis - places) / widths) ** 2)

    if rng.random() < 0.7:
        closed, count = int(rng.random() < 0.6), int(rng.integers(1, 6))
        shape = (dimension + closed, count, 1)
        places = rng.permutation(np.linspace(0.05, 0.95, shape[0] * count)).reshape(shape)
        widths = log_uniform(rng, 0.25, 0.9) / shape[0] / count**0.7 * rng.lognormal(0, 0.3, shape)
        parts = np.sum(peaks(places, widths + 1 / bands) * rng.uniform(0.3, 1, shape), axis=1)
        amounts = rng.dirichlet(np.full(shape[0], log_uniform(rng, 0.6, 4)), n)
        mixed = (amounts if closed else rng.random(amounts.shape)) @ parts
        if rng.random() < 0.3:
            mixed = np.exp(-mixed / mixed.mean() * rng.uniform(0.2, 1))
        return mixed + rng.uniform(0, 0.3), dimension, "mixtures"
    count = int(np.ceil(dimension / rng.uniform(1, 3)))
    factors = np.zeros((3 * count, n, 1))
    factors[rng.permutation(3 * count)[:dimension]] = rng.uniform(-1, 1, (dimension, n, 1))
    width = rng.uniform(0.08, 0.25) / count + 1 / bands
    travel = min(width * log_uniform(rng, 0.5, 4), 0.4 / count)
    shown = [
        peaks((i + 0.5) / count + travel * shift, width * np.exp(0.45 * spread)) * (1 + 0.5 * rise)
        for i, (shift, spread, rise) in enumerate(factors.reshape(count, 3, n, 1))
    ]
    return sum(shown) + rng.uniform(0, 0.3), dimension, "peaks"


def weakest_variance(points, dimension):
    centred = points[:600] - points[:600].mean(axis=0)
    return np.linalg.eigvalsh(centred.T @ centred)[-dimension] / len(centred)


def instrument_noise(rng, clean, dimension):
    """With one level or one for each column, white or smoothed, or that of counted photons."""
    n, columns = clean.shape
    size = np.sqrt(weakest_variance(clean, dimension) / (1 + columns / n))
    size *= log_uniform(rng, 0.02, 0.45) if rng.random() < 0.4 else rng.uniform(0.1, 0.5)
    kind = rng.random()
    if kind < 0.22 and clean.min() >= 0:
        gain = clean.mean() / size**2
        photons = rng.poisson(clean * gain).astype(float)
        if rng.random() < 0.25:  # as a camera reads them out
            photons += rng.normal(0, rng.uniform(0.3, 2), photons.shape)
        return photons, np.sqrt(2 * columns * clean.mean() * gain)
    noise = rng.standard_normal(clean.shape)
    if rng.random() < 0.12:
        noise = rng.standard_t(rng.uniform(4, 10), clean.shape)
    if rng.random() < 0.1:
        noise *= rng.lognormal(0, rng.uniform(0.1, 0.4), (n, 1))
    if kind > 0.72 and columns >= 30:
        if rng.random() < 0.65:
            memory = rng.uniform(0.3, 0.9)
            noise = signal.lfilter([1 - memory], [1, -memory], noise)
        else:
            noise = ndimage.gaussian_filter1d(noise, log_uniform(rng, 0.6, 2.5), mode="wrap")
            noise += log_uniform(rng, 0.01, 0.2) * rng.standard_normal(clean.shape)
    if rng.random() < (0.4 if kind > 0.72 else 0.8):
        logs = rng.standard_normal(columns)
        if rng.random() < 0.5:
            logs = ndimage.gaussian_filter1d(logs, columns * rng.uniform(0.02, 0.2))
        levels = np.exp((logs - logs.mean()) / logs.std() * rng.uniform(0.2, 1))
        noise *= levels / np.quantile(levels, 0.9)
    return clean + size * noise, size * np.sqrt(2 * noise.var(axis=0).sum())


def spectra(rng):
    n, bands = int(log_uniform(rng, 150, 4000)), int(log_uniform(rng, 30, 320))
    clean, dimension, family = clean_spectra(rng, n, bands)
    points, blur = instrument_noise(rng, clean, dimension)
    return Simulated(points, dimension, family, blur)


def sensors(rng):
    """Any shape, seen through many noisy channels, at times beside columns that are no noise."""
    n, columns = int(log_uniform(rng, 150, 4000)), int(log_uniform(rng, 12, 220))
    latent, dimension = hidden(rng, n, min(20, columns / 4))
    embedding = pick(rng, EMBEDDINGS | {flat: 15})
    clean = embed(rng, latent, embedding, most_bend=1.5)
    clean = clean @ rng.standard_normal((clean.shape[1], max(columns, 3 * dimension + 6)))
    if rng.random() < 0.25:
        clean = CURVES[rng.choice([1, 3, 7])](clean / clean.std() * rng.uniform(0.3, 1))
    points, blur = instrument_noise(rng, clean, dimension)
    if rng.random() < 0.12 and clean.min() < 0:
        added = rng.standard_normal((n, int(rng.integers(1, 7))))
        added *= np.sqrt(weakest_variance(clean, dimension)) * rng.uniform(1, 2)
        points, dimension = np.hstack([points, added]), dimension + added.shape[1]
    return Simulated(points, dimension, embedding.__name__, blur)


def noisy_pictures(rng):
    case = pictures.pictures(rng)
    if not case.blur and len(case.points) > 200:
        lifted = case.points - min(case.points.min(), 0)
        case.points, case.blur = instrument_noise(rng, lifted, case.dimension)
    return case


def survey(rng):
    """Items that each load on a factor or two, as measured or on a scale of a few steps."""
    n, factors = int(log_uniform(rng, 150, 4000)), round(log_uniform(rng, 0.7, 9))
    items = max(int(factors * log_uniform(rng, 4, 12)), factors + int(log_uniform(rng, 7, 40)))
    loadings = np.eye(factors)[:, np.arange(items) % factors]
    loadings += rng.choice([0, 0.1, 0.3]) * rng.standard_normal(loadings.shape)
    typical = rng.uniform(0.5, 0.85)
    strengths = (typical + rng.choice([0, 0.1]) * rng.uniform(-1, 1, items)).clip(0, 0.93)
    loadings *= strengths / np.linalg.norm(loadings, axis=0)
    shared = rng.choice([0, rng.uniform(0, 0.4)])
    traits = np.sqrt(1 - shared) * rng.standard_normal((n, factors))
    traits += np.sqrt(shared) * rng.standard_normal((n, 1))
    points = traits @ loadings + np.sqrt(1 - strengths**2) * rng.standard_normal((n, items))
    if rng.random() < 0.65:
        steps = int(rng.choice([2, 4, 5, 5, 5, 7, 7]))
        points = points + rng.normal(0, rng.uniform(0, 0.5), items)
        points = 1.0 + np.digitize(points, np.linspace(-2.4, 2.4, steps + 1)[1:-1])
    return Simulated(points, factors, "survey")
