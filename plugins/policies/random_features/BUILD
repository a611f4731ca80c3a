load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "random_features",
    deps = ["//plugins/common"],
)
