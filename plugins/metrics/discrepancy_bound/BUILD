load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "discrepancy_bound",
    deps = ["//plugins/common"],
)
