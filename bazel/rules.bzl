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

def myna_plugin(name, deps = [], test_deps = []):
    """Builds a folder's sources to NAME.so, and its *_test.cc files to a test.

    Args:
      name: The plugin's name, which is also its folder's.
      deps: What it needs apart from //core.
      test_deps: What its test needs apart from //core.
    """
    _shared_object(
        name = name + ".so",
        version_script = "//bazel:plugin.lds",
        srcs = native.glob(["*.cc", "*.h"], exclude = ["*_test.cc"]),
        copts = ["-fvisibility=hidden"],
        linkopts = ["-Wl,-rpath,$$ORIGIN/../../.."],
        deps = ["//core"] + deps,
    )

    # A filegroup cannot be linked, so no app and no other plugin can link this one.
    native.filegroup(name = name, srcs = [name + ".so"], visibility = ["//plugins:__pkg__"])
    if native.glob(["*_test.cc"]):  # Formats and exporters are tested against other programs instead.
        myna_test(name = "test", deps = test_deps)

def myna_test(name, deps = [], srcs = None, **kwargs):
    """Builds a doctest program that runs beside every plugin.

    Args:
      name: The test's name.
      deps: What it needs apart from //core.
      srcs: Its sources; by default the folder's *_test.cc files.
      **kwargs: Passed to cc_test.
    """
    cc_test(
        name = name,
        size = "medium",
        srcs = srcs or native.glob(["*_test.cc"]),
        data = ["//:dist"],
        env = {"LD_LIBRARY_PATH": "dist/lib"},
        deps = ["//core", "//tests/support"] + deps,
        **kwargs
    )

def _dist_impl(ctx):
    outputs = []

    def copy(file, path):
        output = ctx.actions.declare_file("%s/%s/%s" % (ctx.label.name, path, file.basename))
        ctx.actions.run_shell(
            inputs = [file],
            outputs = [output],
            command = 'cp "$1" "$2"',
            arguments = [file.path, output.path],
            mnemonic = "Install",
        )
        outputs.append(output)

    for file in ctx.files.programs:
        copy(file, "bin")
    for file in ctx.files.libraries:
        copy(file, "lib")
    for file in ctx.files.assets:
        copy(file, "share/myna")
    for file in ctx.files.plugins:
        copy(file, "lib/myna/plugins/" + file.owner.package.split("/")[1])
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

myna_dist = rule(
    implementation = _dist_impl,
    doc = "Lays the program, libraries and plugins out as an install.",
    attrs = {
        "assets": attr.label_list(allow_files = True),
        "libraries": attr.label_list(),
        "plugins": attr.label_list(),
        "programs": attr.label_list(),
    },
)
