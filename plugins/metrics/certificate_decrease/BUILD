load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "certificate_decrease",
    deps = ["//plugins/common"],
)
