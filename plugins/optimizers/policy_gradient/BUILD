load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "policy_gradient",
    deps = ["//plugins/common"],
)
