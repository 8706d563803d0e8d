lab: {deep: {b: 1, list: [2]}}
