lab: {host: 1, deep: {a: 2}}
