import ctypes
import io
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from myna import from_sb3
from stable_baselines3 import SAC

from tests.end_to_end.program import ROOT, as_json, myna, sets, small

QUICK = sets("learner.rounds=2", "evaluation.episodes=2")
PENDULUM = ["run", "--system=pendulum", "--learner=rl", *QUICK, *sets("policy.output_gain=4")]
RUNS = {
    "mlp": PENDULUM,
    "relu": [*PENDULUM, *sets("policy.activation=relu", "policy.hidden=[7, 33, 7]")],
    "linear": [*PENDULUM, "--policy=linear"],
    "random_features": [*PENDULUM, "--policy=random_features"],
    "mixture": small(),
    "agent": None,  # No learner trains one.
    "discrete": ["run", "--system=acrobot", "--learner=rl", *QUICK],
}


def compiled(header):
    """Returns a library with the header's functions, built as strictly as C99 allows."""
    name = Path(header).stem
    Path("use.c").write_text(
        f'#include "{header}"\n#include "{header}"\n'
        f"void act(const float *x, float *u) {{ {name}_act(x, u); }}\n"
        f"int self_test(void) {{ return {name}_self_test(); }}\n"
    )
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-O2"]
    subprocess.run(
        [ROOT / "dev", "cc", *strict, "use.c", "-shared", "-fPIC", "-lm", f"-o{name}.so"],
        check=True,
    )
    return ctypes.CDLL(str(Path(f"{name}.so").resolve()))


def test_every_kind_of_policy_is_exported_here():
    assert {plugin["name"] for plugin in as_json("list", "policies")} <= RUNS.keys()


@pytest.mark.parametrize("kind", RUNS)
def test_both_exports_match_act(kind):
    if RUNS[kind]:
        myna(*RUNS[kind], "--out=a")
    else:
        from_sb3(SAC("MlpPolicy", "Pendulum-v1", buffer_size=1, seed=0)).save("a")
    myna("export", "a", "--format=c", "--out=policy.h")
    myna("export", "a", "--format=onnx", "--out=policy.onnx")
    session = onnxruntime.InferenceSession("policy.onnx")
    x = 2 * np.random.default_rng(0).standard_normal((200, session.get_inputs()[0].shape[1]), "f4")
    rows = "\n".join(",".join(map(str, row)) for row in x)
    expected = np.loadtxt(io.StringIO(myna("act", "a", stdin=rows).stdout), delimiter=",", ndmin=2)
    assert len(np.unique(expected)) > 1
    if "--system=pendulum" in (RUNS[kind] or []):
        assert abs(expected).max() == 2

    library, from_c = compiled("policy.h"), np.zeros(expected.shape, "f4")
    for row, action in zip(x, from_c, strict=True):
        library.act(ctypes.c_void_p(row.ctypes.data), ctypes.c_void_p(action.ctypes.data))
    for found in (from_c, session.run(None, {"observation": x})[0]):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * abs(expected).max())
    assert library.self_test() == 0


def test_the_self_test_notices_a_wrong_build(policy):
    myna("export", policy, "--format=c", "--out=broken.h")
    Path("broken.h").write_text(Path("broken.h").read_text().replace("tanhf(", "1.001f * tanhf("))
    assert compiled("broken.h").self_test() > 0


def test_a_columns_name_stays_inside_its_comment():
    names = ["a */ #error x /*", "b??/", "{body}\\", "*/"]
    Path("a.csv").write_text(",".join(names) + "\n1.5,2,3,0.5\n2.5,1,3,0.25\n3.5,1,2,0.75\n")
    columns = sets("demonstrations.observations=0:3", "demonstrations.actions=3")
    myna(
        "run",
        "--learner=bc",
        *sets("demonstrations.path=a.csv", "learner.steps=5"),
        *columns,
        "--out=a",
    )
    myna("export", "a", "--format=c", "--out=named.h")
    assert "observation[0]  a __ _error x __" in Path("named.h").read_text()
    assert compiled("named.h").self_test() == 0


def test_an_export_replaces_only_an_earlier_export(policy):
    assert "--force" in myna("export", policy, "--format=c", "--out", policy, status=2).stderr
    for kind in ("c", "onnx", "c"):
        myna("export", policy, "--format", kind, "--out=policy")


def test_a_mixture_is_distilled_into_one_network_at_a_stated_cost():
    before = as_json(*small(), *sets("learner.steps=300"), "--out=a")["metrics"]
    result = as_json("distill", "a", "--out=b", *sets("evaluation.episodes=20"))
    assert result["before"]["metrics"] == before
    assert result["before"]["weights"] == 4 * result["after"]["weights"]
    gap = result["against_teacher"]["imitation_loss"]["median"]
    assert gap < before["imitation_loss"]["median"] / 2
    after = as_json("eval", "b", "--expert=cancel", "--episodes=20")["metrics"]
    assert result["after"]["metrics"] == after
