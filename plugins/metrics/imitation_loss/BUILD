load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "imitation_loss",
    deps = ["//plugins/common"],
)
