load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "linear",
    deps = ["//plugins/common"],
)
