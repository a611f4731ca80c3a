load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "csv",
    deps = ["//plugins/common:arrow_tables"],
)
