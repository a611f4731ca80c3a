load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "goal_error",
    deps = ["//plugins/common"],
)
