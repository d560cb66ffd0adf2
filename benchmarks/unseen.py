"""A held-out score for the default estimator: 24 smooth families of known dimension.

python benchmarks/unseen.py

Whoever tunes the estimator should not read on. Only totals are printed, all in percent; the width
is relative to the true dimension. No family was chosen or changed by an estimator's answer.
"""

import re
import warnings

import numpy as np
from scipy.special import ellipj, expit, softmax
from timing import print_header, print_row

import intdim
from intdim.datasets.noise import add_noise

ROWS, SAMPLES, NOISE = 2500, 2, 0.4


def fixed(*shape):
    """Constants of a model, the same in every sample."""
    return np.random.default_rng(shape).standard_normal(shape)


def flat(*parts):
    return np.hstack([part.reshape(len(part), -1) for part in parts])


def cnoidal_wave_1d(rng, n):
    """Heights of a periodic shallow-water wave at 40 gauges: only its phase varies."""
    return ellipj(rng.uniform(0, 5.8167, (n, 1)) + np.linspace(0, 9, 40), 0.95)[1] ** 2


def rabi_oscillations_2d(rng, n):
    """Excitation of a driven atom at 60 times: the drive and the detuning."""
    drive, detuning = rng.uniform(1, 2, (n, 1)), rng.uniform(0.4, 1.8, (n, 1))
    rate = np.hypot(drive, detuning)
    return (drive / rate * np.sin(rate * np.linspace(0.1, 6, 60))) ** 2


def beacon_ranges_3d(rng, n):
    """Ranges from a drone to 12 beacons round a hall: its three coordinates."""
    beacons = 2.2 * fixed(12, 3) / np.linalg.norm(fixed(12, 3), axis=1, keepdims=True)
    return np.linalg.norm(rng.uniform(-1, 1, (n, 1, 3)) - beacons, axis=2)


def epidemics_3d(rng, n):
    """The infected share on 70 days of an SIR epidemic: contact, recovery and first cases."""
    contact, recovery = rng.uniform(0.4, 0.6, n), rng.uniform(0.08, 0.14, n)
    well, ill = 0.99, [np.exp(rng.uniform(-8, -5, n))]
    for _ in range(70):
        cases = contact * well * ill[-1]
        well = well - cases
        ill.append((1 - recovery) * ill[-1] + cases)
    return np.column_stack(ill[1:])


def coatings_4d(rng, n):
    """Reflectance of a coated glass at 120 wavelengths: the thicknesses of four layers."""
    depths = rng.uniform(-25, 25, (n, 4)) + np.array([90, 190, 150, 330])
    indices, echo = [1.52, 2.3, 1.38, 2.1, 1.46, 1], 0
    for layer in range(5):
        step = (indices[layer + 1] - indices[layer]) / (indices[layer + 1] + indices[layer])
        echo = (step + echo) / (1 + step * echo)
        if layer < 4:
            path = indices[layer + 1] * depths[:, [layer]]
            echo = echo * np.exp(4j * np.pi * path * np.linspace(1 / 1200, 1 / 400, 120))
    return np.abs(echo) ** 2


def diffusion_mri_5d(rng, n):
    """Signals along 64 gradients: a symmetric 3 x 3 tensor of fixed trace has five entries."""
    root, ways = np.eye(3) + rng.normal(0, 0.3, (n, 3, 3)), fixed(64, 3)
    tensor = root @ root.transpose(0, 2, 1) / (root**2).sum((1, 2), keepdims=True)
    return np.exp(-5 * np.einsum("ga,nab,gb->ng", ways, tensor, ways) / (ways**2).sum(1))


def camera_poses_6d(rng, n):
    """Pinhole images of 30 markers: three turns and three shifts of the camera."""
    markers = np.tile(np.tanh(fixed(30, 3)), (n, 1, 1))
    for a, b in ((0, 1), (1, 2), (2, 0)):
        turned = (markers[..., a] + 1j * markers[..., b]) * np.exp(1j * rng.normal(0, 0.4, (n, 1)))
        markers[..., a], markers[..., b] = turned.real, turned.imag
    markers += rng.uniform(-1, 1, (n, 1, 3)) * [0.5, 0.5, 1] + [0, 0, 3.5]
    return flat(markers[..., :2] / markers[..., 2:])


def power_flows_7d(rng, n):
    """Active and reactive flows between eight buses: their phases, less a common one."""
    phases, (a, b) = rng.normal(0, 0.6, (n, 8)), np.triu_indices(8, 1)
    flows = np.exp(0.3 * fixed(28) + 1j * (phases[:, a] - phases[:, b]))
    return flat(flows.real, flows.imag)


def vortices_8d(rng, n):
    """Velocities on a 12 x 12 grid round four soft-cored vortices: two coordinates each."""
    axis = np.linspace(-2, 2, 12)
    centres = 1.2 * 1j ** np.arange(4) + rng.uniform(-0.7, 0.7, (n, 4, 2)) @ [1, 1j]
    gaps = (axis + 1j * axis[:, None]).reshape(-1, 1) - centres[:, None]
    velocity = (1j * gaps / (np.abs(gaps) ** 2 + 0.25)) @ [1, -1.2, 0.8, -0.9]
    return flat(velocity.real, velocity.imag)


def star_images_9d(rng, n):
    """A defocused star in 16 x 16 pixels: pistons of ten mirror segments, less a common one."""
    place = 0.8 * np.sqrt(np.arange(10) + 0.5) * np.exp(2.4j * np.arange(10))
    axis = np.linspace(-2.5, 2.5, 16)
    sky = (axis + 1j * axis[:, None]).ravel()
    waves = np.exp(1j * np.outer(place.conj(), sky).real - np.abs(sky) ** 2 / 16)
    return np.abs(np.exp(1j * (rng.normal(0, 0.7, (n, 10)) + np.abs(place) ** 2)) @ waves) ** 2


def asset_correlations_10d(rng, n):
    """Plain and partial correlations of five assets over 12 months: 5 x 4 / 2 pairs fix both."""
    returns, (a, b) = rng.normal(0, 1, (n, 5, 12)), np.triu_indices(5, 1)
    moments = returns @ returns.transpose(0, 2, 1)
    both = (moments, np.linalg.inv(moments))
    return flat(*(m[:, a, b] / np.sqrt(m[:, a, a] * m[:, b, b]) for m in both))


def resistor_grid_12d(rng, n):
    """Log resistances between all nodes of a 3 x 3 grid: its 12 resistors."""
    steps, (a, b) = np.diff(np.eye(3), axis=0), np.triu_indices(9, 1)
    edges = np.vstack([np.kron(steps, np.eye(3)), np.kron(np.eye(3), steps)])
    green = np.linalg.inv((edges.T * np.exp(rng.uniform(-1, 1, (n, 1, 12)))) @ edges + 1)
    return np.log(green[:, a, a] + green[:, b, b] - 2 * green[:, a, b])


def match_odds_14d(rng, n):
    """Bradley-Terry chances for each pair of 15 teams: their strengths, less a common one."""
    strengths, (a, b) = rng.normal(0, 1.3, (n, 15)), np.triu_indices(15, 1)
    return expit(strengths[:, a] - strengths[:, b])


def spin_glass_15d(rng, n):
    """Root probabilities of the 64 states of six Ising spins: their 15 couplings."""
    spins, (a, b) = 1 - 2 * (np.arange(64)[:, None] >> np.arange(6) & 1), np.triu_indices(6, 1)
    return np.sqrt(softmax(rng.normal(0, 0.25, (n, 15)) @ (spins[:, a] * spins[:, b]).T, axis=1))


def weather_16d(rng, n):
    """Five frames of a Lorenz-96 forecast: the 16 values that it starts from."""
    states = [rng.normal(2, 2.5, (n, 16))]
    for _ in range(40):
        x = states[-1]
        states.append(
            x + 0.008 * ((np.roll(x, -1, 1) - np.roll(x, 2, 1)) * np.roll(x, 1, 1) - x + 8)
        )
    return flat(*states[::10])


def diffraction_18d(rng, n):
    """Intensities of 171 reflections from a cell of seven atoms: 21 coordinates, less a shift."""
    orders = (np.indices((7, 7, 7)).reshape(3, -1) - 3)[:, 172:]
    atoms = fixed(7, 3) + rng.normal(0, 0.03, (n, 7, 3))
    return np.abs(np.exp(2j * np.pi * atoms @ orders).sum(1)) ** 2


def garch_month_21d(rng, n):
    """Returns and volatilities of a GARCH process on 21 trading days: one shock a day."""
    variance, columns = 1, []
    for shock in rng.normal(0, 1, (n, 21)).T:
        change = np.sqrt(variance) * shock
        variance = 0.15 + 0.15 * change**2 + 0.7 * variance
        columns += [change, 2 * np.sqrt(variance)]
    return np.column_stack(columns)


def normal_map_24d(rng, n):
    """Unit normals of the 32 triangles of a terrain: 5 x 5 heights, less a common one."""
    heights = rng.normal(0, 0.6, (n, 5, 5))
    across, down = np.diff(heights, axis=2), np.diff(heights, axis=1)
    x, y = flat(across[:, :-1], across[:, 1:]), flat(down[:, :, :-1], down[:, :, 1:])
    return flat(x, y, np.ones_like(x)) / np.tile(np.sqrt(1 + x**2 + y**2), 3)


def recurrent_states_28d(rng, n):
    """The 48 units of a recurrent network at seven steps: four inputs a step."""
    states = [np.zeros((n, 48))]
    for inputs in rng.normal(0, 0.6, (n, 7, 4)).transpose(1, 0, 2):
        states.append(np.tanh(states[-1] @ fixed(48, 48) / 7 + inputs @ fixed(4, 48)))
    return flat(*states[1:])


def enzyme_fluxes_32d(rng, n):
    """Rates of 128 saturating two-substrate reactions: the levels of 32 metabolites."""
    levels, first = rng.normal(0, 1, (n, 32)), np.arange(128) % 32
    second, affinity = (first + np.repeat([1, 4, 9, 15], 32)) % 32, 0.7 * fixed(2, 128)
    return expit(levels[:, first] + affinity[0]) * expit(levels[:, second] + affinity[1])


def gauge_field_35d(rng, n):
    """U(1) plaquettes of a periodic 6 x 6 lattice: 36 angles that sum to zero."""
    x, y = rng.normal(0, 0.55, (n, 6, 6)), rng.normal(0, 0.55, (n, 6, 6))
    angles = x + np.roll(y, -1, 1) - np.roll(x, -1, 2) - y
    return flat(np.cos(angles), np.sin(angles))


def radiographs_42d(rng, n):
    """Transmission along 20 rays in each of 18 views of a slice: 6 x 7 densities."""
    x, y = np.indices((6, 7)).reshape(2, -1) - np.array([[2.5], [3]])
    offsets = np.outer(x + 1j * y, np.exp(1j * np.pi * (np.arange(18) + 0.3) / 18)).real
    rays = flat(np.exp(-(((offsets[..., None] - np.linspace(-3.8, 3.8, 20)) / 0.35) ** 2)))
    return np.exp(-rng.uniform(0, 0.6, (n, 42)) @ rays)


def transport_plans_49d(rng, n):
    """Entropic transport among eight sources and eight sinks of fixed mass: 7 x 7 free entries."""
    plan = np.exp(rng.uniform(-1.2, 1.2, (n, 8, 8)))
    for sweep in range(120):
        plan /= plan.sum(1 + sweep % 2, keepdims=True)
    return flat(plan)


def fibre_pulses_60d(rng, n):
    """Light at three taps along a dispersive Kerr fibre: the 30 complex samples launched."""
    fields = [rng.normal(0, 0.7, (n, 30, 2)) @ [1, 1j]]
    for _ in range(8):
        field = np.fft.ifft(np.fft.fft(fields[-1]) * np.exp(3j * np.fft.fftfreq(30) ** 2))
        fields.append(field * np.exp(0.12j * np.abs(field) ** 2))
    return flat(np.real(flat(*fields[::4])), np.imag(flat(*fields[::4])))


# A family's name ends in its dimension.
FAMILIES = [(f, int(m[1])) for key, f in vars().copy().items() if (m := re.search(r"(\d+)d$", key))]


def totals(noise):
    scores = []
    for number, (draw, truth) in enumerate(FAMILIES):
        for sample in range(SAMPLES):
            rng = np.random.default_rng([7919, number, sample])
            result = intdim.estimate(add_noise(draw(rng, ROWS), rng, noise, 0.0))
            interval = result.confidence_interval()
            error = np.fmin(abs(result.dimension / truth - 1), 1)
            covered = interval.low <= truth <= interval.high
            warned = any(finding.doubt for finding in result.findings)
            scores.append((error, covered, (interval.high - interval.low) / truth, warned))
    errors, covered, widths, warned = 100 * np.array(scores, float).T
    return errors.mean(), covered.mean(), np.nanmedian(widths), warned.mean()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("Data", "MPE", "Covered", "Width", "Warned")
    for name, noise in (("clean", 0.0), ("noisy", NOISE)):
        print_row(name, *totals(noise))
