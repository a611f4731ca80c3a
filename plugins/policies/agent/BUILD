load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "agent",
    deps = ["//plugins/common"],
)
