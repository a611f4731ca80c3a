load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:rules.bzl", "myna_library", "myna_test")

# Highway compiles these again for each instruction set, by including them.
VECTOR_SOURCES = [
    "nn/adam.cc",
    "nn/kernels.cc",
    "supervised/hinge.cc",
    "supervised/imitation_loss.cc",
]

cc_library(
    name = "headers",
    hdrs = glob(
        ["*/*.h"],
        exclude = ["*/*_test.h"],
    ),
    deps = ["//core:headers"],
)

cc_library(
    name = "objects",
    srcs = glob(
        ["*/*.cc"],
        exclude = ["*/*_test.cc"],
    ),
    textual_hdrs = VECTOR_SOURCES,
    deps = [
        ":headers",
        "//core",
        "//third_party:highway",
    ],
    alwayslink = True,
)

myna_library(
    name = "common",
    hdrs = ":headers",
    objects = [":objects"],
    soname = "libmyna_common.so",
    visibility = [
        "//plugins:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//core"],
)

myna_test(
    name = "test",
    srcs = glob([
        "*/*_test.cc",
        "*/*_test.h",
    ]),
    deps = [
        ":common",
        "//third_party:highway",
    ],
)
