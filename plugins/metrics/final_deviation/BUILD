load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "final_deviation",
    deps = ["//plugins/common"],
)
