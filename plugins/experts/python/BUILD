load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "python",
    deps = ["//plugins/common:python"],
)
