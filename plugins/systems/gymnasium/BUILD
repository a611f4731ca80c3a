load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "gymnasium",
    deps = ["//plugins/common:python"],
)
