load("//bazel:rules.bzl", "myna_dist")

myna_dist(
    name = "dist",
    assets = ["//apps/report:assets"],
    libraries = [
        "//core:libmyna_core.so",
        "//plugins/common:libmyna_common.so",
    ],
    plugins = ["//plugins"],
    programs = ["//apps/myna"],
    visibility = ["//visibility:public"],
)

exports_files([".clang-tidy"])
