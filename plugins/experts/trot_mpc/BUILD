load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "trot_mpc",
    deps = ["//plugins/common"],
)
