student_environments_path: ~/venvs/lab
student_environments_roles: {pytorch: pytorch, jax: jax, tensorflow: wheel}
