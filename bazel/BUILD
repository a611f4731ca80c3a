load(":tidy.bzl", "precompiled")

exports_files([
    "library.lds",
    "plugin.lds",
    "rules.bzl",
    "sdk.BUILD",
])

# What rules.bzl builds on. In an install, sdk.BUILD takes this file's place.
[alias(
    name = name,
    actual = actual,
    visibility = ["//visibility:public"],
) for name, actual in {
    "core": "//core",
    "dist": "//:dist",
    "testing": "//tests/support",
}.items()]

precompiled(
    name = "precompiled",
    headers = [
        "Eigen/Core",
        "algorithm",
        "filesystem",
        "format",
        "functional",
        "map",
        "memory",
        "mutex",
        "optional",
        "ranges",
        "span",
        "string",
        "variant",
        "vector",
    ],
    tags = ["manual"],
    visibility = ["//visibility:public"],
)
