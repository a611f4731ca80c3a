load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "linear_mpc",
    test_deps = ["//plugins/common"],
    deps = ["//plugins/common"],
)
