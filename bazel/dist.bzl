"""Lays Myna out as an install."""

def _dist_impl(ctx):
    outputs = []
    for target, pattern in ctx.attr.contents.items():
        for file in target.files.to_list():
            folders = file.owner.package.split("/")
            path = pattern.format(name = file.basename, path = file.short_path, kinds = folders[1] if len(folders) > 1 else "")
            output = ctx.actions.declare_file("%s/%s" % (ctx.label.name, path))
            ctx.actions.run_shell(
                inputs = [file],
                outputs = [output],
                command = 'cp "$1" "$2"',
                arguments = [file.path, output.path],
                mnemonic = "Install",
                execution_requirements = {"no-cache": "", "no-sandbox": ""},
            )
            outputs.append(output)
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

myna_dist = rule(
    implementation = _dist_impl,
    attrs = {
        "contents": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "Where each target's files go. {name} is a file's name, {path} its path in the tree, and {kinds} a plugin's folder.",
        ),
    },
)
