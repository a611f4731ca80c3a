"""How Myna's shared libraries, plugins and tests are built.

Programs find libraries as an install lays them out (bin/, lib/, lib/myna/plugins/), never through
Bazel's own solib folders, so the tree that //:dist makes can be copied anywhere.
"""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

def _shared_object(name, version_script, linkopts, **kwargs):
    cc_binary(
        name = name,
        additional_linker_inputs = [version_script],
        linkopts = linkopts + [
            "-Wl,--version-script=$(location %s)" % version_script,
            "-Wl,--no-undefined",
        ],
        linkshared = True,
        **kwargs
    )

def myna_library(name, soname, hdrs, objects, deps, visibility):
    """Makes a shared library, and a target `name` that gives its headers and links it.

    Args:
      name: The target that users depend on.
      soname: The library's file name.
      hdrs: A library of the public headers.
      objects: The always-linked libraries that it is made of.
      deps: The other Myna libraries that its headers use.
      visibility: Who may depend on it.
    """
    _shared_object(
        name = soname,
        version_script = "//bazel:library.lds",
        linkopts = ["-Wl,-soname," + soname, "-Wl,-rpath,$$ORIGIN"],
        visibility = ["//:__pkg__"],
        deps = objects,
    )
    cc_library(
        name = name,
        additional_linker_inputs = [soname],
        linkopts = ["$(location %s)" % soname],
        visibility = visibility,
        deps = [hdrs] + deps,
    )

def myna_plugin(name, deps = [], test_deps = [], folder = None):
    """Builds a folder's sources to NAME.so, and its *_test.cc files to a test.

    Args:
      name: The plugin's name, which is also its folder's.
      deps: What it needs apart from //core.
      test_deps: What its test needs apart from //core.
      folder: Outside Myna's tree, that of its kind, such as "systems".
    """
    file = "%s/%s.so" % (folder, name) if folder else name + ".so"
    _shared_object(
        name = file,
        version_script = Label(":plugin.lds"),
        srcs = native.glob(["*.cc", "*.h"], exclude = ["*_test.cc"]),
        copts = ["-fvisibility=hidden"],
        linkopts = ["-Wl,-rpath,$$ORIGIN/../../.."],
        deps = [Label(":core")] + deps,
    )

    # A filegroup cannot be linked, so no app and no other plugin can link this one.
    native.filegroup(name = name, srcs = [file], visibility = ["//plugins:__pkg__"])
    if native.glob(["*_test.cc"]):  # Formats and exporters are tested against other programs instead.
        myna_test(name = "test", deps = test_deps, data = [file])

def myna_test(name, deps = [], srcs = None, data = [], **kwargs):
    """Builds a doctest program that runs beside every plugin.

    Args:
      name: The test's name.
      deps: What it needs apart from //core.
      srcs: Its sources; by default the folder's *_test.cc files.
      data: What it needs at run time apart from Myna.
      **kwargs: Passed to cc_test.
    """
    cc_test(
        name = name,
        size = "medium",
        srcs = native.glob(["*_test.cc"]) if srcs == None else srcs,
        data = [Label(":dist")] + data,
        env = {"LD_LIBRARY_PATH": "dist/lib"},
        deps = [Label(":testing")] + deps,
        **kwargs
    )
