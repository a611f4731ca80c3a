load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "r_distance",
    deps = ["//plugins/common"],
)
