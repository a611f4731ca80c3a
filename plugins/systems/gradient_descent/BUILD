load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "gradient_descent",
    deps = ["//plugins/common"],
)
