load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "zarr",
    deps = [
        "//plugins/common:arrow_tables",
        "//plugins/common:numpy_arrays",
        "//plugins/common:zip_archive",
        "//third_party:blosc",
    ],
)
