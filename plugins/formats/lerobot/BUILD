load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "lerobot",
    deps = [
        "//plugins/common:arrow_tables",
        "//plugins/common:parquet_tables",
    ],
)
