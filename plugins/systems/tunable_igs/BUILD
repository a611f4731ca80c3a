load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "tunable_igs",
    deps = ["//plugins/common"],
)
