lab: {role_b: 1}
