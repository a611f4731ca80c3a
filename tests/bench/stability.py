"""Figure 1 of the stability paper, the best settings, gains, the neural certificate and MPC."""

import json
import statistics

from tests.bench.harness import EXPERIMENTS, Report, median, run, settings, trials

SEEDS = range(10)
NUS = (1e-4, 1e-3, 1e-2)
TUNABLE = ["--system=tunable_igs", "--expert=cancel"]


def goal_error(name: str, trajectories: int, nu: float, whose: str = "metrics") -> float:
    changes = settings({"expert.nu": nu, "learner.trajectories": trajectories})
    return median(
        trials([EXPERIMENTS / "lq" / f"{name}.toml", *changes], SEEDS), "goal_error", whose
    )


def figure_1(report: Report) -> None:
    report.table(
        "goal_error on the linear system.",
        "Learner",
        "Trajectories",
        *(f"nu = {nu:g}" for nu in NUS),
    )
    errors = {}
    rows = [(name, count) for count in (20, 50, 100, 200) for name in ("cmile", "cmile_lyapunov")]
    for name, count in [("bc", 200), *rows]:
        errors[name, count] = [goal_error(name, count, nu) for nu in NUS]
        report.row(f"`{name}`", count, *(f"{error:.3g}" for error in errors[name, count]))
    expert = [goal_error("bc", 1, nu, "expert_metrics") for nu in NUS]
    best = [goal_error("best", 50, nu) for nu in NUS]
    cells = [
        report.check(f"{ours:.3g}", ours <= max(2 * theirs, 0.1), "best within twice the expert")
        for ours, theirs in zip(best, expert, strict=True)
    ]
    anchored = settings({"policy.zero_at_origin": True})
    file = EXPERIMENTS / "lq/cmile_lyapunov.toml"
    pinned = [trials([file, *anchored, f"--set=expert.nu={nu}"], SEEDS) for nu in NUS]
    report.row(
        "`cmile_lyapunov`, `zero_at_origin = true`",
        50,
        *(f"{median(each, 'goal_error'):.3g}" for each in pinned),
    )
    report.row("`best`", 50, *cells)
    report.row("The expert", "", *(f"{error:.3g}" for error in expert))
    free = errors["cmile", 50][0]
    gain = free / errors["cmile_lyapunov", 50][0]
    print(
        "\nAt 50 trajectories and nu = 1e-4 the constraint gains",
        report.check(f"{gain:.1f}x", gain >= 4, "4x"),
    )
    worse = errors["bc", 200][0] / free
    print(
        "and BC is worse than no constraint by",
        report.check(f"{worse:.0f}x", worse >= 10, "BC far worse"),
    )


def tunable(report: Report) -> None:
    report.table(
        "final_deviation with 250 trajectories.",
        "Settings",
        "p = 1",
        "p = 3",
        "p = 5",
        "Expert queries",
    )
    for name, arguments in {
        "`dagger`": [*TUNABLE, "--learner=dagger"],
        "`dagger`, `zero_at_origin = true`": [
            *TUNABLE,
            "--learner=dagger",
            "--set=policy.zero_at_origin=true",
        ],
        "`best.toml`": [str(EXPERIMENTS / "tunable_igs/best.toml")],
        "`bc`, `noise = 0.1`": [*TUNABLE, "--learner=bc", "--set=learner.noise=0.1"],
    }.items():
        cells = []
        for p, target in ((1, 1.0), (3, 0.087), (5, 0.124)):
            results = trials([*arguments, *settings({"system.p": p})], SEEDS)
            error = median(results, "final_deviation")
            cells.append(
                report.check(
                    f"{error:.4f}", "best" not in name or error <= target, f"best at p = {p}"
                )
            )
        report.row(name, *cells, results[0]["cost"]["expert_queries"])


def neural_certificate(report: Report) -> None:
    report.table(
        "bc from 25 trajectories at p = 3.",
        "Settings",
        "final_deviation",
        "Seeds better than the row above",
    )
    base = {"system.p": 3, "learner.trajectories": 25, "learner.steps": 10000}
    above: list[float] = []
    variants: dict[str, dict[str, object]] = {
        "No certificate": {},
        "Its neighbours as data, `penalty = 0`": {
            "learner.certificate": "neural",
            "learner.penalty": 0,
        },
        '`certificate = "neural"`': {"learner.certificate": "neural"},
    }
    for name, changes in variants.items():
        results = trials([*TUNABLE, "--learner=bc", *settings({**base, **changes})], SEEDS)
        errors = [median([result], "final_deviation") for result in results]
        wins = f"{sum(map(float.__lt__, errors, above))} of {len(errors)}" if above else ""
        report.row(name, f"{statistics.median(errors):.2f}", wins)
        above = errors


def gains(report: Report) -> None:
    report.table("The empirical gains of the paper's examples.", "System", "a1", "zeta", "gamma")
    systems: list[tuple[str, dict[str, object]]] = [
        ("scalar_igs", {"system.p": p}) for p in (0.5, 1, 3, 5)
    ]
    systems += [(name, {}) for name in ("log_map", "piecewise_linear", "gradient_descent")]
    for name, changes in systems:
        options = settings(
            {**changes, "learner.steps": 1, "evaluation.metrics": ["incremental_gain"]}
        )
        result = trials([f"--system={name}", "--expert=zero", "--learner=bc", *options], [0])[0]
        found = result["expert_metrics"]["incremental_gain"]
        report.row(
            " ".join([f"`{name}`", *(f"p = {p}" for p in changes.values())]),
            *(f"{found[key]:.3g}" for key in ("exponent", "zeta", "gamma")),
        )


def mpc(report: Report) -> None:
    report.table(
        "Distilling an MPC, on one core.", "Seed", "MPC", "Policy", "Faster by", "Extra cost"
    )
    for seed in range(3):
        result = json.loads(run([EXPERIMENTS / "mpc.toml", f"--seed={seed}"], cores=1).output)
        ours, theirs = result["metrics"], result["expert_metrics"]
        factor = theirs["latency"]["value"] / ours["latency"]["value"]
        extra = float(ours["return"]["mean"]) / float(theirs["return"]["mean"]) - 1
        report.row(
            *(seed, *(f"{1e6 * who['latency']['value']:.3g} us" for who in (theirs, ours))),
            report.check(f"{factor:.0f}x", factor >= 20, "20x the MPC's speed"),
            report.check(f"{extra:.2%}", abs(extra) <= 0.05, "within 5% of the MPC's cost"),
        )


def measure(report: Report) -> None:
    for part in (figure_1, tunable, neural_certificate, gains, mpc):
        part(report)
