lab: {deep: {a: 1, list: [1]}}
