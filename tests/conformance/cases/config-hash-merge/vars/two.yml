lab: {two: 1}
