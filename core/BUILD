load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:rules.bzl", "myna_library", "myna_test")

cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    visibility = ["//plugins/common:__pkg__"],
    deps = ["//third_party:eigen"],
)

cc_library(
    name = "objects",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    local_defines = ["BOOST_DLL_USE_STD_FS"],
    deps = [
        ":headers",
        "//third_party:tbb",
        "//third_party:zlib",
    ],
    alwayslink = True,
)

myna_library(
    name = "core",
    hdrs = ":headers",
    objects = [":objects"],
    soname = "libmyna_core.so",
    visibility = ["//visibility:public"],
    deps = [],
)

filegroup(
    name = "sdk",
    srcs = glob(["*.h"]),
    visibility = ["//:__pkg__"],
)

myna_test(name = "test")
