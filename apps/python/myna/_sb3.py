"""Reads the deterministic network out of a Stable-Baselines3 agent."""

from typing import Any

import numpy as np

from myna._core import InputError, Policy, assemble


def from_sb3(model: Any, vec_normalize: Any = None) -> Policy:
    """Returns a policy that takes the agent's deterministic action, given a raw observation.

    `vec_normalize` is the VecNormalize that it was trained with. By default it is the model's own.
    Pass False if it had none, where the model cannot show that.
    """
    from gymnasium import spaces
    from stable_baselines3.common.preprocessing import is_image_space

    seen, taken = model.observation_space, model.action_space
    if not isinstance(seen, spaces.Box) or is_image_space(seen):
        raise InputError(
            f"The agent observes {seen}, but only a Box that is no image can be imported."
        )
    discrete = isinstance(taken, spaces.Discrete)
    if not (discrete or isinstance(taken, spaces.Box)):
        raise InputError(f"The agent's actions are {taken}, but must be a Box or Discrete.")

    modules, squash = _modules(model.policy)
    options: dict[str, object] = {"name": "agent", "squash": squash}
    if _kind(modules[-1]) == "Hardtanh":
        options["output_limit"] = modules.pop().max_val
    layers, between = modules[::2], {_kind(module) for module in modules[1::2]}
    if (
        {_kind(layer) for layer in layers} != {"Linear"}
        or len(between) > 1
        or between - {"Tanh", "ReLU"}
    ):
        raise InputError(
            f"The agent's layers are {', '.join(map(_kind, modules))}, "
            "but must be Linear with either Tanh or ReLU between."
        )
    options["hidden"] = [layer.out_features for layer in layers[:-1]]
    options["activation"] = "relu" if "ReLU" in between else "tanh"

    size = layers[0].in_features
    mean, scale = np.zeros(size), np.ones(size)
    vec_normalize = _normalizer(model, vec_normalize)
    if vec_normalize and vec_normalize.norm_obs:
        mean, scale = (
            vec_normalize.obs_rms.mean,
            np.sqrt(vec_normalize.obs_rms.var + vec_normalize.epsilon),
        )
        options["observation_limit"] = vec_normalize.clip_obs
        if mean.size != size:
            raise InputError(
                f"The normaliser has {mean.size} observations, but the agent has {size}."
            )

    parameters = [
        number
        for layer in layers
        for part in (layer.weight.T, layer.bias)
        for number in part.flatten().tolist()
    ]
    low, high = ([], []) if discrete else (taken.low.ravel().tolist(), taken.high.ravel().tolist())
    return assemble(
        options,
        size,
        int(taken.n) if discrete else 0,
        low,
        high,
        parameters,
        mean.ravel().tolist(),
        scale.ravel().tolist(),
    )


def _normalizer(model: Any, given: Any) -> Any:
    if given is not None and given is not False and not hasattr(given, "norm_obs"):
        raise InputError(f"vec_normalize is {given!r:.80}, but must be a loaded VecNormalize.")
    if given is not None:
        return given
    from gymnasium.wrappers import NormalizeObservation

    environment, own = model.get_env(), model.get_vec_normalize_env()
    if environment is not None and any(environment.env_is_wrapped(NormalizeObservation)):
        raise InputError(
            "The agent's environment has Gymnasium's NormalizeObservation, which cannot be "
            "imported. Pass False to get a policy that takes normalised observations."
        )
    if model.num_timesteps == 0:
        return own
    remedy = "Load that too, and pass it; or pass False if the observations were left as they were."
    if own is not None:
        if own.norm_obs and own.obs_rms.count < 1:
            raise InputError(f"The agent's VecNormalize is new, and not the one it had. {remedy}")
        return own
    if hasattr(model, "rollout_buffer"):
        # An on-policy agent keeps an original observation only if it had a normaliser.
        if model._last_original_obs is not None:
            raise InputError(f"The agent was trained under VecNormalize. {remedy}")
    elif environment is None or model._last_obs is None or model.replay_buffer.size() == 0:
        # Any other keeps one in either case, so only the environment that it learned in can tell.
        raise InputError(
            f"A loaded {_kind(model)} does not show whether it was trained under VecNormalize. "
            "If it was, load that too, and pass it as vec_normalize. If not, pass False."
        )
    return None


def _kind(module: Any) -> str:
    return type(module).__name__


def _leaves(*modules: Any) -> list[Any]:
    return [leaf for module in modules for leaf in module.modules() if _kind(leaf) != "Sequential"]


def _modules(policy: Any) -> tuple[list[Any], bool]:
    """Returns the modules from observation to action, and whether a tanh follows them."""
    if hasattr(policy, "mlp_extractor") and not hasattr(policy, "lstm_actor"):  # PPO, A2C, TRPO
        extractor, modules = (
            policy.pi_features_extractor,
            _leaves(policy.mlp_extractor.policy_net, policy.action_net),
        )
    elif hasattr(policy, "q_net"):  # DQN
        extractor, modules = policy.q_net.features_extractor, _leaves(policy.q_net.q_net)
    elif hasattr(getattr(policy, "actor", None), "latent_pi"):  # SAC
        extractor, modules = (
            policy.actor.features_extractor,
            _leaves(policy.actor.latent_pi, policy.actor.mu),
        )
    elif hasattr(getattr(policy, "actor", None), "mu"):  # TD3, whose last module is that tanh.
        extractor, modules = policy.actor.features_extractor, _leaves(policy.actor.mu)[:-1]
    else:
        raise InputError(
            f"A {_kind(policy)} cannot be imported. Those of PPO, A2C, TRPO, SAC, TD3 and DQN can."
        )
    if _kind(extractor) != "FlattenExtractor":
        raise InputError(
            f"The agent has a {_kind(extractor)}, but only a plain MlpPolicy can be imported."
        )
    return modules, policy.squash_output
