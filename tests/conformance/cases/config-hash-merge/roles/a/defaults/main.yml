lab: {role_a: 1}
