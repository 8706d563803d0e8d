lab: {deep: {b: 2}}
