load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "hopper",
    deps = ["//plugins/common:mujoco"],
)
