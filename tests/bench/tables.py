"""Tables 1 and 2 of the stability paper (Tu, Robey, Zhang and Matni, arXiv:2102.09161)."""

import json
import tempfile

from tests.bench.harness import EXPERIMENTS, MYNA, Report, timed

LEARNERS = {"bc": "BC", "cmile": "CMILe", "cmile_agg": "CMILe+Agg", "dagger": "DAgger"}

# The paper's median and its spread, for p = 1 to 5.
FINAL_DEVIATION = {
    "bc": [(0.615, 0.154), (1.194, 0.130), (1.637, 0.220), (1.976, 0.106), (2.107, 0.079)],
    "cmile": [(0.247, 0.071), (0.737, 0.059), (1.115, 0.066), (1.409, 0.080), (1.570, 0.055)],
    "cmile_agg": [(0.239, 0.038), (0.578, 0.095), (0.868, 0.065), (1.111, 0.080), (1.240, 0.091)],
    "dagger": [(0.474, 0.131), (0.865, 0.142), (1.199, 0.130), (1.441, 0.126), (1.594, 0.146)],
}
IMITATION_LOSS = {
    "bc": [(0.161, 0.088), (0.324, 0.097), (0.498, 0.120), (0.672, 0.139), (0.905, 0.154)],
    "cmile": [(0.113, 0.019), (0.128, 0.013), (0.151, 0.023), (0.163, 0.019), (0.154, 0.030)],
    "cmile_agg": [(0.021, 0.005), (0.021, 0.003), (0.028, 0.007), (0.031, 0.007), (0.035, 0.007)],
    "dagger": [(0.050, 0.017), (0.052, 0.021), (0.064, 0.018), (0.061, 0.023), (0.058, 0.015)],
}
POWERS = range(1, 6)


def measure(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = timed(
            [MYNA, "sweep", EXPERIMENTS / "studies/tables.toml", "--out", folder, "--json"]
        ).output
    groups = {
        tuple(group["setting"].values()): group["metrics"] for group in json.loads(output)["groups"]
    }
    for metric, paper, share in (
        ("final_deviation", FINAL_DEVIATION, 0.2),
        ("imitation_loss", IMITATION_LOSS, 0.4),
    ):
        report.table(f"{metric}: Myna over seeds 0 to 9 (the paper).", "p", *LEARNERS.values())
        for p in POWERS:
            cells = []
            for learner in LEARNERS:
                ours = groups[LEARNERS[learner], p][metric]["median"]
                theirs, spread = paper[learner][p - 1]
                tolerance = max(2 * spread, share * theirs)
                # An independent JAX implementation also finds BC's loss below the paper's.
                may_be_lower = (learner, metric) == ("bc", "imitation_loss")
                met = ours <= theirs + tolerance and (may_be_lower or ours >= theirs - tolerance)
                target = f"{metric} of {learner} at p = {p} within {tolerance:.3f} of {theirs}"
                cells.append(
                    f"{report.check(f'{ours:.3f}', met, target)} ({theirs:.3f} ± {spread:.3f})"
                )
            report.row(p, *cells)
