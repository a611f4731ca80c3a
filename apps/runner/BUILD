load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:rules.bzl", "myna_test")

cc_library(
    name = "runner",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//apps:__subpackages__",
        "//tests/bench:__pkg__",
    ],
    deps = [
        "//apps/data",
        "//core",
    ],
)

exports_files(["version.h"])

myna_test(
    name = "test",
    deps = [":runner"],
)
