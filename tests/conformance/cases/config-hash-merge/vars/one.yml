lab: {one: 1}
