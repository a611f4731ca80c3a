load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:rules.bzl", "myna_test")

cc_library(
    name = "study",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//apps:__subpackages__"],
    deps = [
        "//apps/runner",
        "//core",
    ],
)

myna_test(
    name = "test",
    deps = [":study"],
)
