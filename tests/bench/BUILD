load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "avx2_only.so",
    srcs = ["avx2_only.cc"],
    linkshared = True,
    deps = ["//third_party:highway"],
)

cc_binary(
    name = "products",
    srcs = ["products.cc"],
    copts = ["-std=gnu++20"],  # libxsmm turns on extensions of the standard library.
    deps = [
        "//plugins/common",
        "//third_party:libxsmm",
        "//third_party:onednn",
    ],
)

cc_binary(
    name = "physics",
    srcs = ["physics.cc"],
    linkopts = [
        "-rdynamic",
        "-Wl,--no-as-needed",
    ],
    deps = [
        "//apps/runner",
        "//core",
        "//third_party:mujoco",
    ],
)
