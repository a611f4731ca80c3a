load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "imitation",
    deps = ["//plugins/common:arrow_tables"],
)
