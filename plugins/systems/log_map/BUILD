load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "log_map",
    deps = ["//plugins/common"],
)
