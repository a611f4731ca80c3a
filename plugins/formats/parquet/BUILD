load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "parquet",
    deps = [
        "//plugins/common:arrow_tables",
        "//plugins/common:parquet_tables",
    ],
)
