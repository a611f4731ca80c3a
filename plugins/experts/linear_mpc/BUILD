load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "linear_mpc",
    deps = [
        "//plugins/common",
        "//third_party:proxsuite",
    ],
)
