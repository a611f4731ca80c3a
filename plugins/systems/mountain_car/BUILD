load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "mountain_car",
    deps = ["//plugins/common"],
)
