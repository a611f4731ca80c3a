load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:rules.bzl", "myna_library", "myna_test")

# Highway compiles these again for each instruction set, by including them.
VECTOR_SOURCES = [
    "nn/adam.cc",
    "nn/kernels.cc",
    "supervised/hinge.cc",
    "supervised/imitation_loss.cc",
]

HEADERS = glob(
    ["*/*.h"],
    exclude = [
        "*/*_test.h",
        "mujoco/*",
        "python/*",
        "storage/*",
    ],
)

cc_library(
    name = "headers",
    hdrs = HEADERS,
    deps = ["//core:headers"],
)

cc_library(
    name = "objects",
    srcs = glob(
        ["*/*.cc"],
        exclude = [
            "*/*_test.cc",
            "mujoco/*",
            "python/*",
            "storage/*",
        ],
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
        "//apps/kit:__pkg__",
        "//plugins:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//core"],
)

# Each is linked into the formats that use it, so that only they load its heavy library.
[cc_library(
    name = name,
    srcs = ["storage/%s.cc" % name],
    hdrs = ["storage/%s.h" % name],
    copts = ["-fvisibility=hidden"],
    visibility = ["//plugins/formats:__subpackages__"],
    deps = ["//core"] + deps,
) for name, deps in {
    "arrow_tables": ["//third_party:arrow"],
    "description": [],
    "hdf5_arrays": ["//third_party:highfive"],
    "numpy_arrays": [],
    "parquet_tables": [
        ":arrow_tables",
        "//third_party:parquet",
    ],
    "zip_archive": ["//third_party:libzip"],
}.items()]

# Likewise for the plugins that use MuJoCo.
cc_library(
    name = "mujoco",
    srcs = glob(["mujoco/*.cc"]),
    hdrs = glob(["mujoco/*.h"]),
    copts = ["-fvisibility=hidden"],
    local_defines = ["BOOST_DLL_USE_STD_FS"],
    visibility = [
        "//plugins:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core",
        "//third_party:mujoco",
    ],
)

cc_library(
    name = "python",
    srcs = glob(["python/*.cc"]),
    hdrs = glob(["python/*.h"]),
    copts = ["-fvisibility=hidden"],
    visibility = ["//plugins:__subpackages__"],
    deps = ["//core"],
)

exports_files(["python/worker.py"])

filegroup(
    name = "python_package",
    srcs = glob(["python/myna_bridge/*.py"]),
    visibility = ["//:__pkg__"],
)

filegroup(
    name = "sdk",
    srcs = HEADERS,
    visibility = ["//:__pkg__"],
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
