load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "spectral_radius",
    deps = ["//plugins/common"],
)
