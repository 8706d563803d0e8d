about: "Each item of a loop may choose another module, and tags may be templates."
args: [--skip-tags, slow]
