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
