load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "piecewise_linear",
    deps = ["//plugins/common"],
)
