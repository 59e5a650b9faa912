"""Write the synthetic tables: python datasets/make_synthetic.py

They are stand-ins for data that the two papers describe but did not publish. The reliability
paper's each have one setting for their difficulty. It was chosen by the unbalanced SVM's AUC alone,
to match the paper's as a mean over draws (`python -m tests.experiments difficulty`), before any
sampler ran on the recipe. No recipe or seed may be tuned to make a claim hold.
"""

import csv
from pathlib import Path

import numpy as np

SEED = 0


def border(rng, blur=0.27):
    """Figure 1: a curved border, near which the minority is thinly populated. 9%.

    Unrecorded causes move each row's depth behind the border, with an SD of `blur`.
    """
    points = rng.random((20_000, 2))
    depth = 0.5 - np.hypot(points[:, 0] - 1, points[:, 1] - 1) + rng.normal(0, blur, len(points))
    majority = points[depth < 0][:273]
    minority = points[rng.random(len(points)) < depth / 0.5][:27]  # density grows with depth
    return two_classes(majority, minority, rng)


def corner(rng, spread=0.26):
    """Figure 2: a minority corner with a fuzzy border, and noise deep in the majority. 6.5%.

    The corner's rows reach into the majority with an SD of `spread`.
    """
    points = rng.random((20_000, 2))
    majority = points[points.sum(axis=1) + rng.normal(0, 0.1, len(points)) < 1.6][:374]
    reliable = 1 - np.abs(rng.normal(0, spread, (18, 2)))
    noise = rng.uniform(0.1, 0.6, (8, 2))
    return two_classes(majority, np.vstack([reliable, noise]), rng)


def two_classes(majority, minority, rng):
    rows = [[*p, "majority"] for p in majority.round(4)]
    rows += [[*p, "minority"] for p in minority.round(4)]
    return ["x", "y", "class"], [rows[i] for i in rng.permutation(len(rows))]


# Mean and SD, in mm or degrees. Published adult values: the common and internal diameters (Krejza
# 2006), the bulb (Baz 2021), and the two angles' sum, 36 with SD 11 (Kamenskiy et al.). All other
# figures, the even split of that angle, and the parameters' independence are assumptions.
GEOMETRY = {
    "cca_diameter": (6.3, 0.9),
    "cca_length": (45, 5),
    "cbr_length": (8, 1),
    "cbri_diameter": (6.5, 0.8),
    "cbre_diameter": (4.5, 0.6),
    "ica_angle": (18, 7.8),
    "eca_angle": (18, 7.8),
    "ica_length": (26, 3),
    "eca_length": (18, 2),
    "bulb_distance": (6, 0.8),
    "bulb_diameter": (7.6, 1.0),
    "ica_end_diameter": (4.9, 0.8),
}
FLOW, VISCOSITY, DENSITY = 7e-6, 3.5e-3, 1060  # m^3/s, Pa s, kg/m^3


def wall_shear_stress(g):
    """The greatest of four sites' stresses, in Pa, for steady laminar flow.

    The flow divides by the branches' Poiseuille resistances (length / diameter^4). A site has
    Poiseuille's 32 mu Q / (pi d^3), times sqrt(1 + Re d / (100 x)) for flow that has developed
    over only a length x, and at a branch's mouth times 1 + sin(angle) for the turn.
    """
    mouth = (g["cbri_diameter"] + g["bulb_diameter"]) / 2
    taper = (g["bulb_diameter"] + g["ica_end_diameter"]) / 2
    internal = g["bulb_distance"] / mouth**4 + (g["ica_length"] - g["bulb_distance"]) / taper**4
    external = g["eca_length"] / g["cbre_diameter"] ** 4
    share = external / (internal + external)

    def stress(part, diameter, length, angle=0):
        q, d = part * FLOW, diameter / 1000
        reynolds = 4 * DENSITY * q / (np.pi * VISCOSITY * d)
        developing = np.sqrt(1 + reynolds * diameter / (100 * length))
        return 32 * VISCOSITY * q / (np.pi * d**3) * developing * (1 + np.sin(np.radians(angle)))

    sites = [
        stress(1, g["cca_diameter"], g["cca_length"]),
        stress(share, g["cbri_diameter"], g["cbr_length"], g["ica_angle"]),
        stress(1 - share, g["cbre_diameter"], g["cbr_length"], g["eca_angle"]),
        stress(share, g["ica_end_diameter"], g["ica_length"]),
    ]
    return np.max(sites, axis=0)


def carotid(rng, percentile, unrecorded):
    """1,886 geometries, each parameter normal within 2.3 SD; "high" above the percentile.

    What the 12 parameters do not record multiplies the stress by a factor whose logarithm is
    normal, with an SD of `unrecorded`.
    """
    deviates = rng.standard_normal(50_000)
    deviates = deviates[np.abs(deviates) < 2.3][: 12 * 1886].reshape(12, 1886)
    g = {name: (m + sd * z).round(2) for (name, (m, sd)), z in zip(GEOMETRY.items(), deviates)}
    stress = wall_shear_stress(g) * rng.lognormal(0, unrecorded, 1886)
    label = np.where(stress > np.percentile(stress, percentile), "high", "low")
    return [*g, "mwss"], list(zip(*g.values(), label))


def asia(rng):
    """530 rows without dyspnoea and 42 with, from Lauritzen and Spiegelhalter's (1988) network."""

    def draw(p):
        return rng.random(5000) < p

    v = {"asia": draw(0.01), "smoke": draw(0.5)}
    v["tub"] = draw(np.where(v["asia"], 0.05, 0.01))
    v["lung"] = draw(np.where(v["smoke"], 0.1, 0.01))
    v["bronc"] = draw(np.where(v["smoke"], 0.6, 0.3))
    v["either"] = v["tub"] | v["lung"]
    v["xray"] = draw(np.where(v["either"], 0.98, 0.05))
    v["dysp"] = draw(np.array([[0.1, 0.7], [0.8, 0.9]])[v["bronc"] * 1, v["either"] * 1])
    keep = np.sort(np.append(np.flatnonzero(~v["dysp"])[:530], np.flatnonzero(v["dysp"])[:42]))
    return list(v), np.where(np.array(list(v.values())).T[keep], "yes", "no").tolist()


RECIPES = {
    "border": border,
    "corner": corner,
    "carotid95": lambda rng: carotid(rng, 95, unrecorded=0.49),
    "carotid99": lambda rng: carotid(rng, 99, unrecorded=1.25),
    "asia": asia,
}

if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        header, rows = recipe(np.random.default_rng(SEED))
        with Path(__file__).with_name(f"{name}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([header, *rows])
