load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "mujoco",
    deps = ["//plugins/common:mujoco"],
)
