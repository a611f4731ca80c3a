import ctypes
import io
import subprocess
import zlib
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from myna import Policy, from_sb3
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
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


def compiled(header, *flags):
    """Returns a library with the header's functions, built as strictly as C99 allows."""
    name = Path(header).stem
    Path("use.c").write_text(
        f'#include "{header}"\n#include "{header}"\n'
        f"int act(const {name}_real *x, {name}_real *u) {{ return {name}_act(x, u); }}\n"
        f"int self_test(void) {{ return {name}_self_test(); }}\n"
    )
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-O2"]
    subprocess.run(
        [ROOT / "dev", "cc", *strict, *flags, "-c", "-fPIC", "use.c"],
        check=True,
    )
    subprocess.run([ROOT / "dev", "cc", "-shared", "use.o", "-lm", f"-o{name}.so"], check=True)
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


def through_c(library, rows, width):
    """Returns the actions and the statuses."""
    actions = np.zeros((len(rows), width), rows.dtype)
    statuses = [
        library.act(ctypes.c_void_p(row.ctypes.data), ctypes.c_void_p(action.ctypes.data))
        for row, action in zip(rows, actions, strict=True)
    ]
    return actions, statuses


def through_onnx(file, rows):
    return onnxruntime.InferenceSession(file).run(None, {"observation": rows})[0]


@pytest.mark.parametrize("precision", ["float", "double"])
@pytest.mark.parametrize("kind", ["mlp", "relu", "discrete"])
def test_an_observation_that_is_not_finite_never_gives_a_valid_action(kind, precision):
    myna(*RUNS[kind], "--out=a")
    for name, file in (("c", f"{kind}_{precision}.h"), ("onnx", "a.onnx")):
        myna("export", "a", "--format", name, "--out", file, "--precision", precision)
    rows = np.zeros(
        (4, Policy.load("a").observation_size), {"float": "f4", "double": "f8"}[precision]
    )
    rows[1:, -1] = np.nan, np.inf, -np.inf
    library = compiled(f"{kind}_{precision}.h", "-ffast-math")
    actions, statuses = through_c(library, rows, 1)
    assert statuses == [0, 1, 1, 1]
    assert np.isnan(actions[1:]).all()
    assert library.self_test() == 0
    found = through_onnx("a.onnx", rows)
    np.testing.assert_allclose(found[0], actions[0], atol=1e-5)
    np.testing.assert_array_equal(found[1:], -1 if kind == "discrete" else np.nan)


def moved(source, target, changes):
    """Copies a policy file, with every tensor whose name has one of the endings replaced."""
    tensors = load_file(source)
    for name, tensor in list(tensors.items()):
        if (ending := name.rpartition(".")[2]) in changes:
            tensors[name] = np.full_like(tensor, changes[ending])
            if ending.endswith("_mean") and changes[ending] != 0:
                tensors[f"{name}_from_origin"] = np.zeros_like(tensor)
                tensors[name] = tensors[name].astype(float)
                tensors[name.replace("_mean", "_origin")] = tensors[name].copy()
    with safe_open(source, "np") as file:
        metadata = file.metadata()
    data = b"".join(tensor.tobytes() for _, tensor in sorted(tensors.items()))
    save_file(tensors, target, metadata | {"crc32": f"{zlib.crc32(data):08x}"})


@pytest.mark.parametrize(("northing", "pressure"), [(5_400_000, 0), (0, 101_325)])
def test_a_policy_far_from_zero_acts_as_the_centred_one_everywhere(policy, northing, pressure):
    spreads = {"input_scale": 0.25, "output_scale": 2**-7}
    moved(policy, "near", spreads | {"input_mean": 0, "output_mean": 0})
    moved(policy, "far", spreads | {"input_mean": northing, "output_mean": pressure})
    centred = np.random.default_rng(0).normal(scale=0.25, size=(50, 3))
    expected, rows = Policy.load("near").predict(centred)[0] + pressure, centred + northing

    assert "doubles" not in myna("export", "near", "--format=c", "--out=near.h").stderr
    assert "const float *observation" in Path("near.h").read_text()
    for name, file in (("c", f"far{pressure}.h"), ("onnx", "far.onnx")):
        assert "doubles" in myna("export", "far", "--format", name, "--out", file).stderr
    library = compiled(f"far{pressure}.h")
    text = "\n".join(",".join(map(str, row)) for row in rows)
    found = {
        "c": through_c(library, rows, 3)[0],
        "onnx": through_onnx("far.onnx", rows),
        "act": np.loadtxt(myna("act", "far", stdin=text).stdout.splitlines(), delimiter=","),
        "predict": Policy.load("far").predict(rows)[0],
    }
    for way, actions in found.items():
        np.testing.assert_allclose(actions, expected, rtol=0, atol=1e-6, err_msg=way)
    assert library.self_test() == 0
    forced = myna("export", "far", "--format=onnx", "--out=far.onnx", "--precision=float")
    assert "less exactly" in forced.stderr
    assert through_onnx("far.onnx", rows.astype("f4")).dtype == "f4"


def test_a_distilled_policy_keeps_its_teachers_certificate():
    myna(*small(), *sets("learner.certificate={name='neural', steps=5}"), "--out=a")
    myna("distill", "a", "--out=b", *sets("learner.trajectories=4", "learner.steps=5"))
    before, after = (
        {k: v.tolist() for k, v in load_file(f"{run}/policy.safetensors").items() if "certif" in k}
        for run in "ab"
    )
    assert before and after == before
