load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "scalar_igs",
    deps = ["//plugins/common"],
)
