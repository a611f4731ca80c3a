load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "incremental_gain",
    deps = ["//plugins/common"],
)
