load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "laikago",
    deps = ["//plugins/common:mujoco"],
)
