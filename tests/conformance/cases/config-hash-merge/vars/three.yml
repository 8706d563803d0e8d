lab: {three: 1}
