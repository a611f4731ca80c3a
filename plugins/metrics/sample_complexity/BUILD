load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "sample_complexity",
    deps = ["//plugins/common"],
)
