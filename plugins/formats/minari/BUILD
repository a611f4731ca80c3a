load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "minari",
    deps = [
        "//plugins/common:arrow_tables",
        "//plugins/common:description",
        "//plugins/common:hdf5_arrays",
        "//plugins/common:parquet_tables",
    ],
)
