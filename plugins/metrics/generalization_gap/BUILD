load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "generalization_gap",
    deps = ["//plugins/common"],
)
