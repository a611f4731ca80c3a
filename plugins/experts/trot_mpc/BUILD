load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "trot_mpc",
    deps = ["//third_party:proxsuite"],
)
