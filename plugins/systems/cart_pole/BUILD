load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "cart_pole",
    deps = ["//plugins/common"],
)
