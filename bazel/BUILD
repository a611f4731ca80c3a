exports_files([
    "library.lds",
    "plugin.lds",
])
